#ifndef QCONV_OPS_ELEMENTWISE_H_
#define QCONV_OPS_ELEMENTWISE_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "converter/base/status.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// Element-by-element work on tensors of any type. Floats are computed as double and integers as
// int64_t, then narrowed once.

template <typename T>
std::vector<T> NumbersOf(const Tensor& tensor) {
  if constexpr (std::is_integral_v<T>) {
    return tensor.ToInts();
  } else {
    return tensor.ToDoubles();
  }
}

template <typename T>
Tensor TensorOf(DType dtype, Shape shape, const std::vector<T>& numbers) {
  if constexpr (std::is_integral_v<T>) {
    return Tensor::FromInts(dtype, std::move(shape), numbers);
  } else {
    return Tensor::FromDoubles(dtype, std::move(shape), numbers);
  }
}

// The tensor repeated to fill `target`, with which its shape must broadcast.
inline Tensor BroadcastTo(const Tensor& tensor, const Shape& target) {
  if (tensor.shape() == target) return tensor;
  return tensor.Strided(target, BroadcastStrides(tensor.shape(), target));
}

// The same, where nothing has checked the shapes yet.
inline absl::StatusOr<Tensor> StretchTo(const Tensor& tensor, const Shape& target) {
  ABSL_ASSIGN_OR_RETURN(const Shape both, Broadcast(tensor.shape(), target));
  if (both == target) return BroadcastTo(tensor, target);
  return ModelFault("the shape ", ToString(tensor.shape()), " does not broadcast to ",
                    ToString(target));
}

// `combine` of each pair of elements, with broadcasting.
template <typename T, typename Function>
absl::StatusOr<Tensor> CombineAs(const Tensor& a, const Tensor& b, DType result, Function combine) {
  ABSL_ASSIGN_OR_RETURN(const Shape shape, Broadcast(a.shape(), b.shape()));
  std::vector<T> numbers = NumbersOf<T>(BroadcastTo(a, shape));
  const std::vector<T> others = NumbersOf<T>(BroadcastTo(b, shape));
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = static_cast<T>(combine(numbers[i], others[i]));
  }
  return TensorOf(result, shape, numbers);
}

template <typename Function>
absl::StatusOr<Tensor> Combine(const Tensor& a, const Tensor& b, DType result, Function combine) {
  return IsFloat(a.dtype()) ? CombineAs<double>(a, b, result, combine)
                            : CombineAs<int64_t>(a, b, result, combine);
}

// The result of an op with one output.
inline absl::StatusOr<std::vector<Tensor>> Only(absl::StatusOr<Tensor> tensor) {
  if (!tensor.ok()) return tensor.status();
  return std::vector<Tensor>{*std::move(tensor)};
}

}  // namespace qconv

#endif  // QCONV_OPS_ELEMENTWISE_H_
