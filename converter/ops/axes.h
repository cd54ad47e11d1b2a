#ifndef QCONV_OPS_AXES_H_
#define QCONV_OPS_AXES_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/node.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// The axes in their given order, none negative and none twice.
absl::StatusOr<std::vector<int64_t>> NormalizeAxes(std::vector<int64_t> axes, size_t rank);

// The same, where giving none means all.
absl::StatusOr<std::vector<int64_t>> AxesOrAll(std::vector<int64_t> axes, size_t rank);

// A Transpose node's permutation, which by default reverses the axes.
absl::StatusOr<std::vector<int64_t>> PermutationOf(const Node& transpose, size_t rank);

// The permutation of one Transpose that does what these two do in a row.
absl::StatusOr<std::vector<int64_t>> ComposedPermutation(const Node& first, const Node& second,
                                                         size_t rank);

// Grows `whole` by `part` along `axis`, as Concat does. Returns false if their other sizes differ.
bool AppendAlong(int axis, Shape part, Shape& whole);

// Pad's amounts for every axis: all beginnings, then all ends.
absl::StatusOr<std::vector<int64_t>> PadsForAllAxes(const std::vector<int64_t>& pads,
                                                    std::vector<int64_t> axes, size_t rank);

// Resolves a negative index.
absl::StatusOr<int64_t> NormalizeIndex(int64_t index, int64_t size);

// For each axis, the positions of the input that the output takes.
using Tables = std::vector<std::vector<int64_t>>;

Tables WholeOf(const Shape& shape);

// A negative position gives `fill`'s element, or zero.
Tensor Select(const Tensor& source, const Tables& tables, const Tensor* fill = nullptr);
Tensor SelectAlong(const Tensor& source, int axis, const std::vector<int64_t>& positions);

// For GatherElements and ScatterElements: the flat offset in `data` that each index points at.
absl::StatusOr<std::vector<int64_t>> ElementOffsets(const Shape& data, const Tensor& indices,
                                                    int64_t axis);

// For GatherND and ScatterND: the same for each element of the slices that the tuples point at.
struct Slices {
  Shape shape;
  std::vector<int64_t> offsets;
};
absl::StatusOr<Slices> SliceOffsets(const Shape& data, const Tensor& indices, int64_t batch_axes);

}  // namespace qconv

#endif  // QCONV_OPS_AXES_H_
