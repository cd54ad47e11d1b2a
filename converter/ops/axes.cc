#include "converter/ops/axes.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <span>
#include <utility>

namespace qconv {
namespace {

// The flat offsets that the tables pick. A negative position gives a negative offset.
std::vector<int64_t> OffsetsFromTables(std::span<const std::vector<int64_t>> tables,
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

}  // namespace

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
  return Progression(0, static_cast<int64_t>(rank));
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

absl::StatusOr<std::vector<int64_t>> ComposedPermutation(const Node& first, const Node& second,
                                                         size_t rank) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> inner, PermutationOf(first, rank));
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> outer, PermutationOf(second, rank));
  return Taken<int64_t>(inner, outer);
}

bool AppendAlong(int axis, Shape part, Shape& whole) {
  if (part.size() != whole.size()) return false;
  whole[axis] += part[axis];
  part[axis] = whole[axis];
  return part == whole;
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

absl::StatusOr<int64_t> NormalizeIndex(int64_t index, int64_t size) {
  if (index < -size || index >= size) {
    return ModelFault("the index ", index, " is outside an axis of size ", size);
  }
  return index < 0 ? index + size : index;
}

Tables WholeOf(const Shape& shape) {
  Tables tables;
  for (const int64_t size : shape) tables.push_back(Progression(0, size));
  return tables;
}

Tensor Select(const Tensor& source, const Tables& tables, const Tensor* fill) {
  const Shape& in = source.shape();
  Shape shape;
  for (const std::vector<int64_t>& table : tables) shape.push_back(std::ssize(table));
  // The last axes that are taken whole move as one block.
  size_t picked = tables.size();
  while (picked > 0 && tables[picked - 1] == Progression(0, in[picked - 1])) --picked;
  if (picked == 0) return source;
  Tensor result = Tensor::Unfilled(source.dtype(), shape);
  if (result.size() == 0) return result;
  const int64_t block = ElementCount(in, picked, in.size());
  const Tensor outside = source.Take({block}, std::vector<int64_t>(block, -1), fill);
  const auto copy_blocks = [&](auto bytes) {
    char* out = result.buffer().get();
    for (const int64_t row : OffsetsFromTables(std::span(tables).first(picked - 1), in)) {
      const int64_t first = row * in[picked - 1];
      for (const int64_t at : tables[picked - 1]) {
        const bool inside = row >= 0 && at >= 0;
        std::memcpy(out,
                    inside ? source.buffer().get() + (first + at) * bytes : outside.buffer().get(),
                    bytes);
        out += bytes;
      }
    }
  };
  switch (const size_t bytes = outside.bytes().size()) {  // a constant size saves the call
    case 1:
      copy_blocks(std::integral_constant<size_t, 1>());
      break;
    case 2:
      copy_blocks(std::integral_constant<size_t, 2>());
      break;
    default:
      copy_blocks(bytes);
  }
  return result;
}

Tensor SelectAlong(const Tensor& source, int axis, const std::vector<int64_t>& positions) {
  Shape shape = source.shape();
  shape[axis] = 0;
  Tables tables = WholeOf(shape);
  tables[axis] = positions;
  return Select(source, tables);
}

absl::StatusOr<std::vector<int64_t>> ElementOffsets(const Shape& data, const Tensor& indices,
                                                    int64_t axis) {
  ABSL_ASSIGN_OR_RETURN(axis, NormalizeAxis(axis, data.size()));
  Shape limits = data;
  limits[axis] = std::numeric_limits<int64_t>::max();
  if (!std::ranges::equal(indices.shape(), limits, std::less_equal<>())) {
    return ModelFault("its indices are larger than its data");
  }
  Shape strides = StridesOf(data);
  const int64_t stride = std::exchange(strides[axis], 0);
  std::vector<int64_t> offsets = StridedOffsets(indices.shape(), strides);
  const std::vector<int64_t> numbers = indices.ToInts();
  for (size_t i = 0; i < offsets.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(const int64_t index, NormalizeIndex(numbers[i], data[axis]));
    offsets[i] += index * stride;
  }
  return offsets;
}

absl::StatusOr<Slices> SliceOffsets(const Shape& data, const Tensor& indices, int64_t batch_axes) {
  Shape shape = indices.shape();
  if (batch_axes < 0 || batch_axes >= std::ssize(shape) || shape.back() < 1 ||
      batch_axes + shape.back() > std::ssize(data) ||
      !std::equal(shape.begin(), shape.begin() + batch_axes, data.begin())) {
    return ModelFault("its indices do not fit its data");
  }
  const int64_t depth = shape.back();
  shape.pop_back();
  const int64_t tuples = ElementCount(shape);
  const int64_t tuples_per_batch = ElementCount(shape, batch_axes, shape.size());
  const int64_t run = ElementCount(data, batch_axes + depth, data.size());
  shape.insert(shape.end(), data.begin() + batch_axes + depth, data.end());
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  const std::vector<int64_t> numbers = indices.ToInts();
  Slices slices{shape};
  for (int64_t tuple = 0; tuple < tuples; ++tuple) {
    int64_t start = tuple / tuples_per_batch;
    for (int64_t i = 0; i < depth; ++i) {
      ABSL_ASSIGN_OR_RETURN(const int64_t index,
                            NormalizeIndex(numbers[tuple * depth + i], data[batch_axes + i]));
      start = start * data[batch_axes + i] + index;
    }
    for (int64_t i = 0; i < run; ++i) slices.offsets.push_back(start * run + i);
  }
  return slices;
}

}  // namespace qconv
