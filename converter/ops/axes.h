#ifndef QCONV_OPS_AXES_H_
#define QCONV_OPS_AXES_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/node.h"
#include "converter/tensor/shape.h"

namespace qconv {

// The axes in their given order, none negative and none twice.
absl::StatusOr<std::vector<int64_t>> NormalizeAxes(std::vector<int64_t> axes, size_t rank);

// The same, where giving none means all.
absl::StatusOr<std::vector<int64_t>> AxesOrAll(std::vector<int64_t> axes, size_t rank);

// A Transpose node's permutation, which by default reverses the axes.
absl::StatusOr<std::vector<int64_t>> PermutationOf(const Node& transpose, size_t rank);

// Pad's amounts for every axis: all beginnings, then all ends.
absl::StatusOr<std::vector<int64_t>> PadsForAllAxes(const std::vector<int64_t>& pads,
                                                    std::vector<int64_t> axes, size_t rank);

// The flat offsets of a tensor whose position along each axis is looked up in that axis's table.
// A negative entry gives a negative offset.
std::vector<int64_t> OffsetsFromTables(const std::vector<std::vector<int64_t>>& tables,
                                       const Shape& source);

}  // namespace qconv

#endif  // QCONV_OPS_AXES_H_
