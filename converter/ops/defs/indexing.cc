#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/ops/axes.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"

namespace qconv {
namespace {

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
  Tensors results;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    if (size < 0 || size > total - start) break;
    results.push_back(SelectAlong(call[0], axis, Progression(start, size)));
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
    // Negative amounts cut first, so that what is cut is not repeated.
    const int64_t first = std::max<int64_t>(-pads[axis], 0);
    const int64_t kept =
        std::max<int64_t>(in[axis] - first + std::min<int64_t>(pads[in.size() + axis], 0), 0);
    for (int64_t& at : tables.emplace_back(Progression(-pads[axis] - first, out[axis]))) {
      at = PaddedPosition(at, kept, mode);
      if (at >= 0) at += first;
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
  std::vector<int64_t> positions = call.Ints(1);
  for (int64_t& index : positions) {
    ABSL_ASSIGN_OR_RETURN(index, NormalizeIndex(index, in[axis]));
  }
  return Tensors{SelectAlong(call[0], axis, positions).Reshaped(shape)};
}

absl::StatusOr<Tensors> EvalGatherElements(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> offsets,
                        ElementOffsets(call[0].shape(), call[1], call.node.Int("axis")));
  return Tensors{call[0].Take(call[1].shape(), offsets)};
}

absl::StatusOr<Tensors> EvalGatherND(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Slices slices,
                        SliceOffsets(call[0].shape(), call[1], call.node.Int("batch_dims")));
  return Tensors{call[0].Take(slices.shape, slices.offsets)};
}

absl::StatusOr<Tensors> EvalCompress(const OpCall& call) {
  const bool flat = call.node.Find<int64_t>("axis") == nullptr;
  const Tensor data = flat ? call[0].Reshaped({call[0].size()}) : call[0];
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), data.rank()));
  const std::vector<int64_t> keep = call.Ints(1);
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < std::min(std::ssize(keep), data.shape()[axis]); ++i) {
    if (keep[i] != 0) positions.push_back(i);
  }
  return Tensors{SelectAlong(data, axis, positions)};
}

absl::StatusOr<Tensors> EvalNonZero(const OpCall& call) {
  const Shape& shape = call[0].shape();
  Shape index(shape.size());
  std::vector<int64_t> found;
  int64_t count = 0;
  for (const double x : call[0].ToDoubles()) {
    if (x != 0) found.insert(found.end(), index.begin(), index.end());
    if (x != 0) ++count;
    NextIndex(index, shape);
  }
  return Tensors{
      Tensor::FromInts(DType::kInt64, {count, std::ssize(shape)}, found).Transposed({1, 0})};
}

absl::StatusOr<Tensors> EvalReverseSequence(const OpCall& call) {
  const Shape& shape = call[0].shape();
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> axes,
      NormalizeAxes({call.node.Int("batch_axis"), call.node.Int("time_axis")}, shape.size()));
  const std::vector<int64_t> lengths = call.Ints(1);
  if (std::ssize(lengths) != shape[axes[0]] ||
      std::ranges::any_of(lengths, [&](int64_t n) { return n < 0 || n > shape[axes[1]]; })) {
    return ModelFault("it needs a length of at most ", shape[axes[1]], " for each sequence");
  }
  const Shape strides = StridesOf(shape);
  std::vector<int64_t> offsets = Progression(0, call[0].size());
  for (int64_t& at : offsets) {
    const int64_t length = lengths[at / strides[axes[0]] % shape[axes[0]]];
    const int64_t time = at / strides[axes[1]] % shape[axes[1]];
    if (time < length) at += (length - 1 - 2 * time) * strides[axes[1]];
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
      {"Compress", EvalCompress, {kData, kParameter}, Flow::kSelects},
      {"ReverseSequence", EvalReverseSequence, {kData, kParameter}, Flow::kSelects},
      {"NonZero", EvalNonZero},
  };
}

}  // namespace qconv
