#include "converter/analysis/ranges.h"

#include <optional>

#include "converter/quant/grids.h"

namespace qconv {

RangeAnalysis::RangeAnalysis(const Graph& graph, const OpRegistry& ops) : graph_(graph), ops_(ops) {
  for (const NodeId id : graph.Nodes()) {
    std::optional<Interval> produced;
    for (const ValueId output : graph.node(id).outputs) {
      if (output == ValueId::kNone || !graph.value(output).is_float() ||
          graph.value(output).encoding()) {
        continue;
      }
      if (!produced) produced = Produced(id);
      known_[output] = *produced;
    }
  }
}

Interval RangeAnalysis::Of(ValueId id) {
  if (id == ValueId::kNone || !graph_.value(id).is_float()) return {};
  if (const auto found = known_.find(id); found != known_.end()) return found->second;
  const Value& value = graph_.value(id);
  if (value.constant) return known_[id] = RangeOfConstant(value);
  return value.encoding() ? value.encoding()->range() : Interval{};
}

Interval RangeAnalysis::Produced(NodeId id) {
  const Node& node = graph_.node(id);
  const OpDef* def = ops_.Find(node);
  if (def && def->range) return def->range(node, OfInputs(node));
  const Flow flow = ops_.FlowOf(node);
  if (flow != Flow::kSelects && flow != Flow::kBlends) return {};
  Interval range = Interval::Point(0);  // padding
  for (const Role role : {Role::kData, Role::kLevel}) {
    for (const Use use : ops_.FloatOperands(graph_, id, role)) {
      range = range.Hull(Of(node.operands[use.operand]));
    }
  }
  return range;
}

Interval RangeAnalysis::Needed(Use use, Interval output) {
  const Node& node = graph_.node(use.node);
  const OpDef* def = ops_.Find(node);
  if (def == nullptr || ops_.RoleOf(graph_, use) != Role::kData || !output.bounded()) return {};
  if (def->preimage) return def->preimage(node, use.operand, OfInputs(node), output);
  return def->FlowOf(node) == Flow::kSelects ? output : Interval{};
}

std::vector<Interval> RangeAnalysis::OfInputs(const Node& node) {
  std::vector<Interval> ranges;
  for (const ValueId id : node.inputs()) ranges.push_back(Of(id));
  return ranges;
}

Interval RangeOfConstant(const Value& value) {
  const absl::StatusOr<Tensor> numbers = value.SimulatedConstant().Materialize();
  if (!numbers.ok()) return {};
  return numbers->size() == 0 ? Interval::Point(0) : ChannelRanges(*numbers, {})[0];
}

}  // namespace qconv
