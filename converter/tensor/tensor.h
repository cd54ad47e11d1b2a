#ifndef QCONV_TENSOR_TENSOR_H_
#define QCONV_TENSOR_TENSOR_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "converter/tensor/buffer.h"
#include "converter/tensor/dtype.h"
#include "converter/tensor/shape.h"

namespace qconv {

// A dense row-major array. Copies share their elements, which are never changed once shared.
class Tensor {
 public:
  Tensor() = default;
  // All zeros.
  Tensor(DType dtype, Shape shape);
  // Shares a buffer that holds the elements.
  Tensor(DType dtype, Shape shape, Buffer buffer);
  // For a caller who will write every element.
  static Tensor Unfilled(DType dtype, Shape shape);

  // Each number is converted as ONNX's Cast would.
  static Tensor FromDoubles(DType dtype, Shape shape, const std::vector<double>& values);
  static Tensor FromInts(DType dtype, Shape shape, const std::vector<int64_t>& values);
  static Tensor FromBytes(DType dtype, Shape shape, std::string_view bytes);
  static Tensor FloatScalar(double value) { return FromDoubles(DType::kFloat32, {}, {value}); }
  static Tensor IntList(const std::vector<int64_t>& values);

  // False for a default-constructed tensor, which stands for an absent one.
  bool has_value() const { return storage_ != nullptr; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  size_t rank() const { return shape_.size(); }
  int64_t size() const { return ElementCount(shape_); }

  const Buffer& buffer() const { return storage_; }
  std::string_view bytes() const { return {storage_.get(), byte_count_}; }

  template <typename T>
  std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(storage_.get()), byte_count_ / sizeof(T)};
  }

  // For filling a tensor that has just been made.
  template <typename T>
  std::span<T> mutable_elements() {
    return {reinterpret_cast<T*>(storage_.get()), byte_count_ / sizeof(T)};
  }

  std::vector<double> ToDoubles() const;
  std::vector<int64_t> ToInts() const;
  Tensor Cast(DType dtype) const;
  Tensor Reshaped(Shape shape) const;

  // The elements at these flat positions. A negative position gives `fill`'s element, or zero.
  Tensor Take(Shape shape, std::span<const int64_t> offsets, const Tensor* fill = nullptr) const;
  // A tensor of `shape`, whose steps along each axis move by `strides` in this one.
  Tensor Strided(Shape shape, const Shape& strides) const;
  Tensor Transposed(const std::vector<int64_t>& permutation) const;

  // Equal in type, shape and every bit.
  bool operator==(const Tensor& other) const;

 private:
  DType dtype_ = DType::kUnknown;
  Shape shape_;
  size_t byte_count_ = 0;
  Buffer storage_;
};

using NamedTensors = std::map<std::string, Tensor>;

}  // namespace qconv

#endif  // QCONV_TENSOR_TENSOR_H_
