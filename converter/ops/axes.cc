#include "converter/ops/axes.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace qconv {

absl::StatusOr<std::vector<int64_t>> NormalizeAxes(std::vector<int64_t> axes, size_t rank) {
  std::vector<bool> seen(rank);
  for (int64_t& axis : axes) {
    ABSL_ASSIGN_OR_RETURN(axis, NormalizeAxis(axis, rank));
    if (seen[axis]) return ModelFault("it names the axis ", axis, " twice");
    seen[axis] = true;
  }
  return axes;
}

absl::StatusOr<std::vector<int64_t>> AxesOrAll(std::vector<int64_t> axes, size_t rank) {
  if (!axes.empty()) return NormalizeAxes(std::move(axes), rank);
  axes.resize(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

absl::StatusOr<std::vector<int64_t>> PermutationOf(const Node& transpose, size_t rank) {
  const std::vector<int64_t> given = transpose.Ints("perm");
  ABSL_ASSIGN_OR_RETURN(std::vector<int64_t> permutation, AxesOrAll(given, rank));
  if (permutation.size() != rank) {
    return ModelFault("its permutation does not have ", rank, " axes");
  }
  if (given.empty()) std::ranges::reverse(permutation);
  return permutation;
}

absl::StatusOr<std::vector<int64_t>> PadsForAllAxes(const std::vector<int64_t>& pads,
                                                    std::vector<int64_t> axes, size_t rank) {
  ABSL_ASSIGN_OR_RETURN(axes, AxesOrAll(std::move(axes), rank));
  if (pads.size() != 2 * axes.size()) {
    return ModelFault("it needs two pads for each of ", axes.size(), " axes");
  }
  std::vector<int64_t> all(2 * rank);
  for (size_t i = 0; i < axes.size(); ++i) {
    all[axes[i]] = pads[i];
    all[rank + axes[i]] = pads[axes.size() + i];
  }
  return all;
}

std::vector<int64_t> OffsetsFromTables(const std::vector<std::vector<int64_t>>& tables,
                                       const Shape& source) {
  std::vector<int64_t> offsets = {0};
  for (size_t axis = 0; axis < tables.size(); ++axis) {
    std::vector<int64_t> finer;
    finer.reserve(offsets.size() * tables[axis].size());
    for (const int64_t outer : offsets) {
      for (const int64_t inner : tables[axis]) {
        finer.push_back(outer < 0 || inner < 0 ? -1 : outer * source[axis] + inner);
      }
    }
    offsets = std::move(finer);
  }
  return offsets;
}

}  // namespace qconv
