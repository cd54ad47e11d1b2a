#include "converter/analysis/clamps.h"

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"

namespace qconv {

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

Diagnostics RestoreClamps(Graph& graph, const OpRegistry& ops, bool at_any_grid) {
  constexpr float kRelu6 = 6;
  std::vector<NodeId> clamped;
  RangeAnalysis ranges(graph, ops);
  for (const NodeId id : graph.Nodes()) {
    const ValueId output = graph.node(id).output();
    const Quantized* state =
        output == ValueId::kNone ? nullptr : graph.value(output).quant.quantized();
    if (state == nullptr || (state->origin != Origin::kLifted && !at_any_grid)) continue;
    if (state->encoding.range().lo == 0 && ranges.Produced(id).lo < 0) clamped.push_back(id);
  }
  if (clamped.empty()) return {};
  const Diagnostics guess = {
      {Code::kImpliedClamp, graph.NameOf(clamped.front()),
       absl::StrCat("in float, ",
                    Counted(std::ssize(clamped), "grid that starts at zero is",
                            "grids that start at zero are"),
                    " taken for a Relu, or a Relu6"),
       "give the export with its encodings, which holds the float model"}};
  const auto bound = [&](float number) {
    return graph.AddConstant("bound", Constant(Tensor::FloatScalar(number)));
  };
  for (const NodeId id : clamped) {
    Node node = graph.node(id);
    const ValueId output = node.output();
    const Value& value = graph.value(output);
    const ValueId before = node.outputs[0] = graph.AddValue(value.name + "_unclamped", value.type);
    graph.RemoveNode(id);
    graph.AddNode(std::move(node));
    const bool is_relu6 =
        std::abs(value.encoding()->range().hi - kRelu6) < value.encoding()->scale() / 16;
    graph.AddNode(is_relu6 ? Node{"Clip", {before, bound(0), bound(kRelu6)}, {output}}
                           : Node{"Relu", {before}, {output}});
  }
  return guess;
}

bool ClampMatters(const Graph& graph, const OpRegistry& ops, RangeAnalysis& ranges, Use use) {
  const Node& reader = graph.node(use.node);
  const Value& input = graph.value(ClampedAt(graph, ops, reader.input(use.operand)));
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
