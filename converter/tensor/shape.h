#ifndef QCONV_TENSOR_SHAPE_H_
#define QCONV_TENSOR_SHAPE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "converter/base/status.h"

namespace qconv {

using Shape = std::vector<int64_t>;

// A size that is known only at run time. It occurs in types, never in tensors.
inline constexpr int64_t kDynamic = -1;

int64_t ElementCount(std::span<const int64_t> shape);

// The number of elements in the axes from `begin` up to `end`.
int64_t ElementCount(const Shape& shape, size_t begin, size_t end);

// Refuses negative sizes, and shapes that no machine could hold.
absl::Status CheckShape(const Shape& shape);

// The distance, in elements, between neighbours along each axis.
Shape StridesOf(const Shape& shape);

// Resolves a negative axis.
absl::StatusOr<int> NormalizeAxis(int64_t axis, size_t rank);

// NumPy's broadcasting.
absl::StatusOr<Shape> Broadcast(const Shape& a, const Shape& b);

// The strides that read a tensor of `shape` as if it had been broadcast to `target`.
Shape BroadcastStrides(const Shape& shape, const Shape& target);

// Steps `index` to the next position in row-major order. Returns false after the last.
bool NextIndex(Shape& index, const Shape& shape);

// For each position of `shape` in row-major order, `start` plus the position times `strides`.
std::vector<int64_t> StridedOffsets(const Shape& shape, const Shape& strides, int64_t start = 0);

inline std::vector<int64_t> Progression(int64_t start, int64_t count, int64_t step = 1) {
  return StridedOffsets({count}, {step}, start);
}

constexpr int64_t CeilDiv(int64_t count, int64_t divisor) {
  return (count + divisor - 1) / divisor;
}

// The items of `list` at these places.
template <typename To, typename From>
std::vector<To> Taken(const std::vector<From>& list, const std::vector<int64_t>& places) {
  std::vector<To> taken(places.size());
  for (size_t i = 0; i < places.size(); ++i) taken[i] = static_cast<To>(list[places[i]]);
  return taken;
}

// "[1,3,?,?]"
std::string ToString(const Shape& shape);

}  // namespace qconv

#endif  // QCONV_TENSOR_SHAPE_H_
