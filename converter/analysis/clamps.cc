#include "converter/analysis/clamps.h"

#include <optional>
#include <utility>

namespace qconv {

bool IsBarrier(const Graph& graph, const Node& node) {
  if (!node.Is("Max") || node.inputs().size() != 2) return false;
  if (node.input(0) == node.input(1)) return true;
  const Value& input = graph.value(node.input(0));
  const std::optional<Tensor> floor = graph.SmallConstant(node.input(1));
  return floor && floor->shape().empty() && input.encoding() != nullptr &&
         ShareGrid(input, graph.value(node.output())) &&
         LeavesAlone({.lo = floor->ToDoubles()[0]}, input.encoding()->range());
}

std::optional<Interval> PassedRange(const Graph& graph, const Node& node) {
  if (node.Is(kRequantize)) return Interval{};
  if (node.Is("Relu")) return Interval{.lo = 0};
  if (!node.Is("Clip")) return std::nullopt;
  Interval range;
  for (const auto& [input, end] : {std::pair(1, &range.lo), {2, &range.hi}}) {
    const std::optional<Tensor> bound = graph.SmallConstant(node.input(input));
    if (node.has_input(input) && (!bound || bound->size() != 1)) return std::nullopt;
    if (bound) *end = bound->ToDoubles()[0];
  }
  return range;
}

Interval BoundsBetween(const Value& from, const Value& to) {
  // A grid that the target fixes may end a step short of its op's results, which is no clamp.
  const bool clamps =
      from.encoding() != nullptr && from.quant.quantized()->origin != Origin::kTarget;
  return to.encoding()->range().ClampedTo(clamps ? from.encoding()->range() : Interval{});
}

bool LeavesAlone(Interval passed, Interval range) {
  return passed.Widened(kScaleRounding * range.magnitude()).Contains(range);
}

ValueId ClampedAt(const Graph& graph, const OpRegistry& ops, ValueId id) {
  while (const Node* move = graph.ProducerOf(id)) {
    const OpDef* def = ops.Find(*move);
    if (def == nullptr || !(def->reshapes || move->Is("Transpose")) ||
        !ShareGrid(graph.value(move->input(0)), graph.value(id))) {
      break;
    }
    id = move->input(0);
  }
  return id;
}

bool IsHandedOn(const Graph& graph, const OpRegistry& ops, ValueId id) {
  const Node* node = graph.ProducerOf(id);
  return node != nullptr && (ops.Picks(*node) || PassedRange(graph, *node)) &&
         ShareGrid(graph.value(node->input(0)), graph.value(id));
}

bool ClampMatters(const Graph& graph, const OpRegistry& ops, RangeAnalysis& ranges, Use use,
                  ValueId clamped) {
  const Node& reader = graph.node(use.node);
  const Value& input = graph.value(clamped);
  const Encoding* output = graph.value(reader.output()).encoding();
  const OpDef* def = ops.Find(reader);
  if (output == nullptr || def == nullptr) return false;
  const Interval clamp = input.encoding()->range();
  const Interval arriving =
      input.producer == NodeId::kNone ? Interval{} : ranges.Produced(input.producer);
  const Interval felt = arriving.ClampedTo(ranges.Needed(use, output->range()));
  if (clamp.Widened(2 * input.encoding()->scale()).Contains(felt)) return false;

  // The output's own grid may clamp just as much.
  if (!def->preimage && def->FlowOf(reader) != Flow::kSelects) return true;
  const Interval results = def->range ? ranges.Produced(use.node) : clamp;
  return !results.Widened(2 * output->scale()).Contains(output->range());
}

}  // namespace qconv
