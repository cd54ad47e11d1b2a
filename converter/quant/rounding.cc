#include "converter/quant/rounding.h"

#include <span>

namespace qconv {
namespace {

// Calls visit(begin, end, channel) for each run of elements that share a scale.
template <typename Visitor>
void ForEachRun(const Shape& shape, const Encoding& encoding, Visitor visit) {
  const int64_t size = ElementCount(shape);
  if (encoding.per_tensor()) return visit(0, size, 0);
  const Granularity& granularity = encoding.granularity();
  const int64_t length = shape[granularity.axis];
  const int64_t inner = ElementCount(shape, granularity.axis + 1, shape.size());
  if (encoding.per_axis()) {
    for (int64_t at = 0; at < size; at += inner) visit(at, at + inner, at / inner % length);
    return;
  }
  const int64_t blocks = granularity.ScaleShape(shape)[granularity.axis];
  for (int64_t at = 0; at < size; ++at) {
    const int64_t block = at / inner % length / granularity.block_size;
    visit(at, at + 1, (at / inner / length * blocks + block) * inner + at % inner);
  }
}

// Calls store(position, code, channel) for each element. `Real` is the type of the arithmetic.
template <typename Real, typename Store>
void QuantizeIn(const Tensor& reals, const Encoding& encoding, Store store) {
  const Tensor as_float = reals.Cast(DType::kFloat32);
  const std::span<const float> in = as_float.elements<float>();
  const int64_t lowest = encoding.type().min();
  const auto top = static_cast<Real>(encoding.type().max() - lowest);
  const bool half_up = encoding.rounding() == Rounding::kHalfUp;
  ForEachRun(reals.shape(), encoding, [&](int64_t begin, int64_t end, int64_t channel) {
    const Real scale = encoding.scale(channel);
    const auto zero = static_cast<Real>(encoding.zero_point(channel) - lowest);
    for (int64_t i = begin; i < end; ++i) {
      const Real steps = in[i] / scale;
      const Real position = (half_up ? steps : std::rint(steps)) + zero;
      const Real inside = position >= 0 ? std::min(position, top) : 0;
      const auto below = static_cast<int64_t>(inside);
      const bool up = inside - static_cast<Real>(below) >= Real{0.5};
      store(i, lowest + below + static_cast<int64_t>(up), channel);
    }
  });
}

// ONNX and AIMET both divide in float32, whose 24 bits are too few for a 32-bit bias.
template <typename Store>
void ForEachCode(const Tensor& reals, const Encoding& encoding, Store store) {
  if (encoding.type().bits > 16) return QuantizeIn<double>(reals, encoding, store);
  QuantizeIn<float>(reals, encoding, store);
}

float RealOf(int64_t code, const Encoding& encoding, int64_t channel) {
  return static_cast<float>(code - encoding.zero_point(channel)) * encoding.scale(channel);
}

}  // namespace

Tensor Quantize(const Tensor& reals, const Encoding& encoding) {
  Tensor codes(encoding.type().storage(), reals.shape());
  // Two's complement: a signed code and its unsigned cast have the same bits.
  const auto fill = [&]<typename T>(std::span<T> out) {
    ForEachCode(reals, encoding, [out](int64_t i, int64_t code, int64_t /*channel*/) {
      out[i] = static_cast<T>(code);
    });
  };
  switch (BytesOf(codes.dtype())) {
    case 1:
      fill(codes.mutable_elements<uint8_t>());
      break;
    case 2:
      fill(codes.mutable_elements<uint16_t>());
      break;
    default:
      fill(codes.mutable_elements<uint32_t>());
  }
  return codes;
}

Tensor Dequantize(const Tensor& codes, const Encoding& encoding) {
  const std::vector<int64_t> in = codes.ToInts();
  Tensor reals = Tensor::Unfilled(DType::kFloat32, codes.shape());
  const std::span<float> out = reals.mutable_elements<float>();
  ForEachRun(codes.shape(), encoding, [&](int64_t begin, int64_t end, int64_t channel) {
    const int64_t zero = encoding.zero_point(channel);
    const float scale = encoding.scale(channel);
    for (int64_t i = begin; i < end; ++i) out[i] = static_cast<float>(in[i] - zero) * scale;
  });
  return reals;
}

Tensor Snap(const Tensor& reals, const Encoding& encoding) {
  Tensor snapped(DType::kFloat32, reals.shape());
  const std::span<float> out = snapped.mutable_elements<float>();
  ForEachCode(reals, encoding, [&](int64_t i, int64_t code, int64_t channel) {
    out[i] = RealOf(code, encoding, channel);
  });
  return snapped;
}

Tensor ClampTo(const Tensor& reals, const Encoding& encoding) {
  std::vector<double> values = reals.ToDoubles();
  ForEachRun(reals.shape(), encoding, [&](int64_t begin, int64_t end, int64_t channel) {
    const double lo = RealOf(encoding.type().min(), encoding, channel);
    const double hi = RealOf(encoding.type().max(), encoding, channel);
    for (int64_t i = begin; i < end; ++i) values[i] = std::clamp(values[i], lo, hi);
  });
  return Tensor::FromDoubles(reals.dtype(), reals.shape(), values);
}

Tensor Centred(const Tensor& codes, const Encoding& encoding) {
  std::vector<int64_t> values = codes.ToInts();
  ForEachRun(codes.shape(), encoding, [&](int64_t begin, int64_t end, int64_t channel) {
    for (int64_t i = begin; i < end; ++i) values[i] -= encoding.zero_point(channel);
  });
  return Tensor::FromInts(DType::kInt64, codes.shape(), values);
}

std::vector<double> InSteps(const Tensor& reals, const Encoding& encoding) {
  std::vector<double> values = reals.ToDoubles();
  ForEachRun(reals.shape(), encoding, [&](int64_t begin, int64_t end, int64_t channel) {
    for (int64_t i = begin; i < end; ++i) values[i] /= encoding.scale(channel);
  });
  return values;
}

std::vector<int64_t> NearestIntegers(const std::vector<double>& steps) {
  std::vector<int64_t> integers(steps.size());
  std::ranges::transform(steps, integers.begin(),
                         [](double x) { return std::llrint(std::clamp(x, -0x1p61, 0x1p61)); });
  return integers;
}

Requantizer::Requantizer(const Encoding& output, Ties ties)
    : ties_(ties),
      storage_(output.type().storage()),
      zero_point_(static_cast<double>(output.zero_point())),
      lowest_(static_cast<double>(output.type().min())),
      highest_(static_cast<double>(output.type().max())) {}

Tensor Requantizer::operator()(const Tensor& values, double multiplier) const {
  std::vector<int64_t> codes;
  codes.reserve(values.size());
  for (const double value : values.ToDoubles()) codes.push_back((*this)(value * multiplier));
  return Tensor::FromInts(storage_, values.shape(), codes);
}

}  // namespace qconv
