#include "converter/target/hazards.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace qconv {
namespace {

int OutputBits(const Graph& graph, const Node& node) {
  const Encoding* grid = graph.value(node.output()).encoding();
  return grid ? grid->type().bits : 0;
}

bool GroupedAsymmetricWeight(const Graph& graph, const Node& node) {
  const Encoding* weight = node.Int("group") > 1 ? graph.value(node.input(1)).encoding() : nullptr;
  return weight != nullptr && !weight->symmetric() && weight->type().bits < OutputBits(graph, node);
}

bool GroupedUnevenPads(const Graph& graph, const Node& node) {
  const std::vector<int64_t> pads = node.Ints("pads");
  const Shape weight =
      node.Int("group") > 1 ? graph.value(node.input(1)).type.shape.value_or(Shape()) : Shape();
  return weight.size() == 4 && pads.size() == 4 && ElementCount(weight, 2, 4) == 1 && pads[0] > 0 &&
         pads[1] == 0 && pads[3] > 0;
}

bool ChannelShiftBeforeSilu(const Graph& graph, const Node& node) {
  const Value& output = graph.value(node.output());
  const auto is_per_channel = [&](ValueId id) {
    const std::optional<Constant>& constant =
        id == ValueId::kNone ? std::nullopt : graph.value(id).constant;
    return constant && constant->shape().size() >= 3 && constant->size() > 1 &&
           constant->size() == constant->shape().rbegin()[2];
  };
  const auto is_read_by = [&](std::string_view op) {
    return std::ranges::any_of(output.uses, [&](Use use) { return graph.node(use.node).Is(op); });
  };
  return OutputBits(graph, node) == 16 && std::ranges::any_of(node.inputs(), is_per_channel) &&
         is_read_by("Sigmoid") && is_read_by("Mul");
}

}  // namespace

Hazard FindHazard(std::string_view name) {
  if (name == "grouped-asymmetric-weight") return GroupedAsymmetricWeight;
  if (name == "grouped-uneven-pads") return GroupedUnevenPads;
  if (name == "channel-shift-before-silu") return ChannelShiftBeforeSilu;
  return nullptr;
}

}  // namespace qconv
