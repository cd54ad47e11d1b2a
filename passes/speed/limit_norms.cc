// Before: n = InstanceNormalization(x);  y = Reshape(Max(n, n)) * gain + offset
// After:  y = Min(Max(Reshape(n) * gain + offset, lowest), highest)
//
// The target can then fuse the GroupNorm. That loses the clamp of n's grid, which the limits
// restore: they are that grid's ends, times each channel's gain, plus its offset.

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "converter/analysis/clamps.h"
#include "converter/quant/rounding.h"
#include "passes/builtin.h"
#include "passes/support/common_edits.h"
#include "passes/support/norm_tail.h"

namespace qconv {
namespace {

absl::Status LimitNorm(Rewriter& rewriter, NodeId barrier, const Node& reshape,
                       const NormTail& tail) {
  const Graph& graph = rewriter.graph();
  const Value& result = graph.value(tail.result);
  const Encoding& grid = *result.encoding();
  ABSL_ASSIGN_OR_RETURN(const Tensor gains,
                        graph.value(tail.gain).SimulatedConstant().Materialize());
  ABSL_ASSIGN_OR_RETURN(const Tensor offsets,
                        graph.value(tail.offset).SimulatedConstant().Materialize());
  const Interval normal = graph.GridOf(reshape.output())->range();
  const Encoding& scaled = *graph.GridOf(tail.scaled);
  std::vector<double> lows = gains.ToDoubles();
  std::vector<double> highs = offsets.ToDoubles();
  for (size_t i = 0; i < lows.size(); ++i) {
    // A step wider for each rounding, so that by ONNX's rules the limits change nothing.
    const Interval product = (normal * Interval::Point(lows[i])).ClampedTo(scaled.range());
    const Interval reach =
        (product + Interval::Point(highs[i])).Widened(scaled.scale() + grid.scale());
    lows[i] = reach.lo;
    highs[i] = reach.hi;
  }
  Edit edit = rewriter.Begin(
      EditClass::kExact, "kept a norm's clamp by limits on its channels, in place of a barrier");
  edit.Remove(barrier);
  edit.Forward(graph.node(barrier).output(), graph.node(barrier).input(0));
  const auto limit = [&](const char* suffix, const std::vector<double>& numbers) {
    const Tensor bounds = Snap(Tensor::FromDoubles(DType::kFloat32, gains.shape(), numbers), grid);
    return edit.AddConstant(result.name + suffix, Constant(bounds), CopiedFrom(result));
  };
  const ValueId free = Detach(edit, graph, tail.result, "_unlimited", CopiedFrom(result));
  const ValueId raised = edit.Add({"Max", {free, limit("_lowest", lows)}}, result.name + "_raised",
                                  CopiedFrom(result));
  edit.Define({"Min", {raised, limit("_highest", highs)}, {tail.result}});
  return rewriter.Commit(std::move(edit));
}

}  // namespace

absl::Status LimitNorms(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, "Reshape", [&](NodeId, const Node& reshape) {
    const Value& input = graph.value(reshape.input(0));
    const Node* barrier = graph.ProducerOf(reshape.input(0));
    const Node* norm = barrier != nullptr && IsBarrier(graph, *barrier)
                           ? graph.ProducerOf(barrier->input(0))
                           : nullptr;
    const std::optional<NormTail> tail = TailAfter(graph, reshape);
    const bool fits = norm != nullptr && norm->Is("InstanceNormalization") && tail &&
                      input.has_one_reader() && ShareGrid(input, graph.value(reshape.output())) &&
                      input.quant.entry == EntryId::kNone &&
                      graph.value(tail->gain).constant->size() > 1;
    return fits ? LimitNorm(rewriter, input.producer, reshape, *tail) : absl::OkStatus();
  });
}

}  // namespace qconv
