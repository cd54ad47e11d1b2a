#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/kernels/matrix.h"
#include "converter/ops/axes.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"

namespace qconv {
namespace {

// For each axis, the positions of the input that the output takes.
using Tables = std::vector<std::vector<int64_t>>;

std::vector<int64_t> Progression(int64_t start, int64_t count, int64_t step = 1) {
  return StridedOffsets({count}, {step}, start);
}

Tables WholeOf(const Shape& shape) {
  Tables tables;
  for (const int64_t size : shape) tables.push_back(Progression(0, size));
  return tables;
}

Tensor Select(const Tensor& source, const Tables& tables, const Tensor* fill = nullptr) {
  Shape shape;
  for (const std::vector<int64_t>& table : tables) shape.push_back(std::ssize(table));
  return source.Take(shape, OffsetsFromTables(tables, source.shape()), fill);
}

absl::StatusOr<int64_t> NormalizeIndex(int64_t index, int64_t size) {
  if (index < -size || index >= size) {
    return ModelFault("the index ", index, " is outside an axis of size ", size);
  }
  return index < 0 ? index + size : index;
}

std::vector<int64_t> SlicePositions(int64_t size, int64_t start, int64_t end, int64_t step) {
  if (size == 0) return {};
  step = std::clamp(step, -size, size);
  const int64_t shift = step < 0 ? 1 : 0;
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, size - shift);
  end = std::clamp<int64_t>(end < 0 ? end + size : end, -shift, size - shift);
  const int64_t distance = std::max<int64_t>(step < 0 ? start - end : end - start, 0);
  return Progression(start, CeilDiv(distance, std::abs(step)), step);
}

absl::StatusOr<Tensors> EvalSlice(const OpCall& call) {
  const std::vector<int64_t> starts = call.Ints(1);
  const std::vector<int64_t> ends = call.Ints(2);
  const std::vector<int64_t> steps =
      call.has(4) ? call.Ints(4) : std::vector<int64_t>(starts.size(), 1);
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> axes,
      NormalizeAxes(call.has(3) ? call.Ints(3) : Progression(0, std::ssize(starts)),
                    call[0].rank()));
  if (ends.size() != starts.size() || steps.size() != starts.size() ||
      axes.size() != starts.size() || absl::c_linear_search(steps, 0)) {
    return ModelFault("it needs a start, an end and a step other than zero for each axis");
  }
  Tables tables = WholeOf(call[0].shape());
  for (size_t i = 0; i < axes.size(); ++i) {
    tables[axes[i]] = SlicePositions(call[0].shape()[axes[i]], starts[i], ends[i], steps[i]);
  }
  return Tensors{Select(call[0], tables)};
}

absl::StatusOr<Tensors> EvalSplit(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].rank()));
  const int64_t total = call[0].shape()[axis];
  const auto parts = std::ssize(call.node.outputs);
  std::vector<int64_t> sizes = call.Ints(1);
  if (!call.has(1)) {
    sizes.assign(parts, CeilDiv(total, parts));
    sizes.back() = total - (parts - 1) * sizes.front();
  }
  Tables tables = WholeOf(call[0].shape());
  Tensors results;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    if (size < 0 || size > total - start) break;
    tables[axis] = Progression(start, size);
    results.push_back(Select(call[0], tables));
    start += size;
  }
  if (std::ssize(results) != parts || start != total) {
    return ModelFault("its parts do not add up to ", total);
  }
  return results;
}

int64_t PaddedPosition(int64_t at, int64_t size, const std::string& mode) {
  if (at >= 0 && at < size) return at;
  if (mode == "constant" || size == 0) return -1;
  if (mode == "edge" || size == 1) return std::clamp<int64_t>(at, 0, size - 1);
  if (mode == "wrap") return (at % size + size) % size;
  const int64_t folded = std::abs(at) % (2 * size - 2);
  return folded < size ? folded : 2 * size - 2 - folded;
}

absl::StatusOr<Tensors> EvalPad(const OpCall& call) {
  const Shape& in = call[0].shape();
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> pads,
                        PadsForAllAxes(call.Ints(1), call.Ints(3), in.size()));
  Shape out = in;
  for (size_t axis = 0; axis < in.size(); ++axis) out[axis] += pads[axis] + pads[in.size() + axis];
  ABSL_RETURN_IF_ERROR(CheckShape(out));
  Tables tables;
  const std::string mode = call.node.Text("mode");
  for (size_t axis = 0; axis < in.size(); ++axis) {
    for (int64_t& at : tables.emplace_back(Progression(-pads[axis], out[axis]))) {
      at = PaddedPosition(at, in[axis], mode);
    }
  }
  return Tensors{Select(call[0], tables, call.has(2) && call[2].size() > 0 ? &call[2] : nullptr)};
}

absl::StatusOr<Tensors> EvalGather(const OpCall& call) {
  const Shape& in = call[0].shape();
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), in.size()));
  Shape shape = in;
  shape.insert(shape.erase(shape.begin() + axis), call[1].shape().begin(), call[1].shape().end());
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  Tables tables = WholeOf(in);
  tables[axis] = call.Ints(1);
  for (int64_t& index : tables[axis]) {
    ABSL_ASSIGN_OR_RETURN(index, NormalizeIndex(index, in[axis]));
  }
  return Tensors{Select(call[0], tables).Reshaped(shape)};
}

absl::StatusOr<Tensors> EvalGatherElements(const OpCall& call) {
  const Shape& in = call[0].shape();
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), in.size()));
  Shape limits = in;
  limits[axis] = std::numeric_limits<int64_t>::max();
  if (!std::ranges::equal(call[1].shape(), limits, std::less_equal<>())) {
    return ModelFault("its indices are larger than its data");
  }
  Shape strides = StridesOf(in);
  const int64_t stride = std::exchange(strides[axis], 0);
  std::vector<int64_t> offsets = StridedOffsets(call[1].shape(), strides);
  const std::vector<int64_t> indices = call.Ints(1);
  for (size_t i = 0; i < offsets.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(const int64_t index, NormalizeIndex(indices[i], in[axis]));
    offsets[i] += index * stride;
  }
  return Tensors{call[0].Take(call[1].shape(), offsets)};
}

absl::StatusOr<Tensors> EvalGatherND(const OpCall& call) {
  const Shape& in = call[0].shape();
  Shape shape = call[1].shape();
  const int64_t batch_axes = call.node.Int("batch_dims");
  if (batch_axes < 0 || batch_axes >= std::ssize(shape) || shape.back() < 1 ||
      batch_axes + shape.back() > std::ssize(in) ||
      !std::equal(shape.begin(), shape.begin() + batch_axes, in.begin())) {
    return ModelFault("its indices do not fit its data");
  }
  const int64_t depth = shape.back();
  shape.pop_back();
  const int64_t tuples = ElementCount(shape);
  const int64_t tuples_per_batch = ElementCount(shape, batch_axes, shape.size());
  const int64_t run = ElementCount(in, batch_axes + depth, in.size());
  shape.insert(shape.end(), in.begin() + batch_axes + depth, in.end());
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  const std::vector<int64_t> indices = call.Ints(1);
  std::vector<int64_t> offsets;
  for (int64_t tuple = 0; tuple < tuples; ++tuple) {
    int64_t start = tuple / tuples_per_batch;
    for (int64_t i = 0; i < depth; ++i) {
      ABSL_ASSIGN_OR_RETURN(const int64_t index,
                            NormalizeIndex(indices[tuple * depth + i], in[batch_axes + i]));
      start = start * in[batch_axes + i] + index;
    }
    for (int64_t i = 0; i < run; ++i) offsets.push_back(start * run + i);
  }
  return Tensors{call[0].Take(shape, offsets)};
}

absl::StatusOr<Tensors> EvalTrilu(const OpCall& call) {
  const Shape& shape = call[0].shape();
  if (shape.size() < 2) return ModelFault("it needs a matrix");
  const int64_t diagonal = call.Ints(1).empty() ? 0 : call.Ints(1)[0];
  const bool upper = call.node.Flag("upper");
  std::vector<int64_t> offsets = Progression(0, call[0].size());
  for (int64_t& at : offsets) {
    const int64_t above = at % shape.back() - at / shape.back() % shape[shape.size() - 2];
    if (upper ? above < diagonal : above > diagonal) at = -1;
  }
  return Tensors{call[0].Take(shape, offsets)};
}

}  // namespace

std::vector<OpDef> IndexingOps() {
  using enum Role;
  return {
      {"Slice", EvalSlice, {kData, kParameter}, Flow::kSelects},
      {"Split", EvalSplit, {kData, kParameter}, Flow::kSelects},
      {"Pad", EvalPad, {kData, kParameter, kLevel, kParameter}, Flow::kSelects},
      {"Gather", EvalGather, {kData, kIndices}, Flow::kSelects},
      {"GatherElements", EvalGatherElements, {kData, kIndices}, Flow::kSelects},
      {"GatherND", EvalGatherND, {kData, kParameter}, Flow::kSelects},
      {"Trilu", EvalTrilu, {kData, kParameter}, Flow::kSelects},
  };
}

}  // namespace qconv
