#include "converter/tensor/tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>

#include "converter/tensor/narrow_float.h"
#include "converter/tensor/strided.h"

namespace qconv {
namespace {

// Calls `visit` with a value of the C++ type that stores `dtype`.
template <typename Visitor>
void VisitStorage(DType dtype, Visitor visit) {
  switch (dtype) {
    case DType::kFloat32:
      return visit(float{});
    case DType::kFloat64:
      return visit(double{});
    case DType::kFloat16:
      return visit(Float16{});
    case DType::kBFloat16:
      return visit(BFloat16{});
    case DType::kInt2:
    case DType::kInt4:
    case DType::kInt8:
      return visit(int8_t{});
    case DType::kInt16:
      return visit(int16_t{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kInt64:
      return visit(int64_t{});
    case DType::kUInt16:
      return visit(uint16_t{});
    case DType::kUInt32:
      return visit(uint32_t{});
    case DType::kUInt64:
      return visit(uint64_t{});
    default:
      return visit(uint8_t{});
  }
}

template <typename To, typename From>
To Convert(From from) {
  if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>) {
    // C++ leaves a cast from beyond the integer's range undefined.
    const auto real = static_cast<double>(from);
    if (std::isnan(real)) return 0;
    return static_cast<To>(static_cast<int64_t>(std::clamp(real, -0x1p63, 0x1p63 - 1024)));
  } else if constexpr (std::is_class_v<To> || std::is_class_v<From>) {
    return static_cast<To>(static_cast<double>(from));
  } else {
    return static_cast<To>(from);
  }
}

template <typename From>
Tensor FromValues(DType dtype, Shape shape, const std::vector<From>& values) {
  Tensor tensor(dtype, std::move(shape));
  const size_t count = std::min<size_t>(values.size(), tensor.size());
  VisitStorage(dtype, [&]<typename T>(T /*storage*/) {
    const std::span<T> out = tensor.mutable_elements<T>();
    for (size_t i = 0; i < count; ++i) out[i] = Convert<T>(values[i]);
  });
  if (dtype == DType::kBool) {
    for (size_t i = 0; i < count; ++i) tensor.mutable_elements<bool>()[i] = values[i] != 0;
  } else if (const int spare = 8 - BitsOf(dtype); spare > 0) {
    const bool is_signed = IsSigned(dtype);
    for (uint8_t& code : tensor.mutable_elements<uint8_t>()) {
      const auto top = static_cast<uint8_t>(code << spare);
      code = is_signed ? static_cast<int8_t>(top) >> spare : top >> spare;
    }
  }
  return tensor;
}

template <typename To>
std::vector<To> ToValues(const Tensor& tensor) {
  std::vector<To> values(tensor.size());
  VisitStorage(tensor.dtype(), [&]<typename T>(T /*storage*/) {
    std::ranges::transform(tensor.elements<T>(), values.begin(),
                           [](T number) { return Convert<To>(number); });
  });
  return values;
}

template <typename From, typename Function>
Tensor Transformed(const Tensor& tensor, Function to_float) {
  Tensor floats = Tensor::Unfilled(DType::kFloat32, tensor.shape());
  std::ranges::transform(tensor.elements<From>(), floats.mutable_elements<float>().begin(),
                         to_float);
  return floats;
}

// A model may hold billions of these numbers, and there are only 65,536.
template <typename Narrow>
Tensor Widened(const Tensor& tensor) {
  static const std::vector<float> by_bits = [] {
    std::vector<float> all(1 << 16);
    for (size_t bits = 0; bits < all.size(); ++bits)
      all[bits] = Convert<float>(std::bit_cast<Narrow>(static_cast<uint16_t>(bits)));
    return all;
  }();
  return Transformed<uint16_t>(tensor, [](uint16_t bits) { return by_bits[bits]; });
}

}  // namespace

Tensor::Tensor(DType dtype, Shape shape, Buffer buffer)
    : dtype_(dtype),
      shape_(std::move(shape)),
      byte_count_(size() * std::max(BytesOf(dtype), 1)),
      storage_(std::move(buffer)) {}

Tensor::Tensor(DType dtype, Shape shape) : Tensor(Unfilled(dtype, std::move(shape))) {
  std::fill_n(storage_.get(), byte_count_, 0);
}

Tensor Tensor::Unfilled(DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape), nullptr);
  tensor.storage_ = AllocateBuffer(tensor.byte_count_);
  return tensor;
}

Tensor Tensor::FromDoubles(DType dtype, Shape shape, const std::vector<double>& values) {
  return FromValues(dtype, std::move(shape), values);
}

Tensor Tensor::FromInts(DType dtype, Shape shape, const std::vector<int64_t>& values) {
  return FromValues(dtype, std::move(shape), values);
}

Tensor Tensor::FromBytes(DType dtype, Shape shape, std::string_view bytes) {
  Tensor tensor = Unfilled(dtype, std::move(shape));
  char* out = tensor.storage_.get();
  std::fill(out + bytes.copy(out, tensor.byte_count_), out + tensor.byte_count_, 0);
  return tensor;
}

Tensor Tensor::IntList(const std::vector<int64_t>& values) {
  return FromInts(DType::kInt64, {std::ssize(values)}, values);
}

std::vector<double> Tensor::ToDoubles() const { return ToValues<double>(*this); }
std::vector<int64_t> Tensor::ToInts() const { return ToValues<int64_t>(*this); }

Tensor Tensor::Cast(DType dtype) const {
  if (dtype == dtype_) return *this;
  if (dtype == DType::kFloat32) {
    if (dtype_ == DType::kFloat16) return Widened<Float16>(*this);
    if (dtype_ == DType::kBFloat16) return Widened<BFloat16>(*this);
    if (dtype_ == DType::kFloat64)
      return Transformed<double>(*this, [](double x) { return static_cast<float>(x); });
  }
  return IsFloat(dtype_) ? FromDoubles(dtype, shape_, ToDoubles())
                         : FromInts(dtype, shape_, ToInts());
}

Tensor Tensor::Reshaped(Shape shape) const {
  Tensor view = *this;
  view.shape_ = std::move(shape);
  return view;
}

Tensor Tensor::Take(Shape shape, std::span<const int64_t> offsets, const Tensor* fill) const {
  Tensor result = Unfilled(dtype_, std::move(shape));
  VisitStorage(dtype_, [&]<typename T>(T zero) {
    const T outside = fill ? fill->Cast(dtype_).elements<T>()[0] : zero;
    const std::span<const T> in = elements<T>();
    const std::span<T> out = result.mutable_elements<T>();
    for (size_t i = 0; i < out.size(); ++i) out[i] = offsets[i] < 0 ? outside : in[offsets[i]];
  });
  return result;
}

Tensor Tensor::Strided(Shape shape, const Shape& strides) const {
  Tensor result = Unfilled(dtype_, std::move(shape));
  CopyStrided(result.shape_, BytesOf(dtype_), storage_.get(), strides, result.storage_.get(),
              StridesOf(result.shape_));
  return result;
}

Tensor Tensor::Transposed(const std::vector<int64_t>& permutation) const {
  const Shape own_strides = StridesOf(shape_);
  Shape shape;
  Shape strides;
  for (const int64_t axis : permutation) {
    shape.push_back(shape_[axis]);
    strides.push_back(own_strides[axis]);
  }
  return Strided(shape, strides);
}

bool Tensor::operator==(const Tensor& other) const {
  return dtype_ == other.dtype_ && shape_ == other.shape_ &&
         (storage_ == other.storage_ ||
          (has_value() && other.has_value() && bytes() == other.bytes()));
}

}  // namespace qconv
