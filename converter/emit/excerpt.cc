#include "converter/emit/excerpt.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

namespace qconv {
namespace {

class Cutter {
 public:
  explicit Cutter(const Graph& graph) : graph_(graph) {
    varies_.insert(graph.inputs().begin(), graph.inputs().end());
    for (const NodeId id : graph.Nodes()) {
      const Node& node = graph.node(id);
      if (std::ranges::any_of(node.operands,
                              [&](ValueId operand) { return varies_.contains(operand); })) {
        varies_.insert(node.outputs.begin(), node.outputs.end());
      }
    }
    varies_.erase(ValueId::kNone);
  }

  // Breadth first, so that a node is reached by its shortest way.
  void TakeAfter(ValueId start, int count) {
    std::set<NodeId> seen;
    for (std::deque pending = {std::pair(start, count)}; !pending.empty(); pending.pop_front()) {
      const auto [id, left] = pending.front();
      if (id == ValueId::kNone || (left <= 0 && CanBeBorder(id))) continue;
      for (const Use use : graph_.value(id).uses) {
        if (!seen.insert(use.node).second) continue;
        nodes_.insert(use.node);
        for (const ValueId output : graph_.node(use.node).outputs)
          pending.emplace_back(output, left - 1);
      }
    }
  }

  void TakeBefore(ValueId start, int count) {
    std::deque pending = {std::pair(start, count)};
    for (const NodeId id : nodes_) {
      for (const ValueId operand : graph_.node(id).operands) pending.emplace_back(operand, 0);
    }
    // Those that have ops left to take go first.
    while (!pending.empty()) {
      const auto next = std::ranges::max_element(pending, {}, &std::pair<ValueId, int>::second);
      const auto [id, left] = *next;
      pending.erase(next);
      if (id == ValueId::kNone || (left <= 0 && CanBeBorder(id))) continue;
      const NodeId producer = graph_.value(id).producer;
      if (producer == NodeId::kNone || !nodes_.insert(producer).second) continue;
      for (const ValueId operand : graph_.node(producer).operands)
        pending.emplace_back(operand, left - 1);
    }
  }

  Graph Build(ValueId around) const {
    std::vector<NodeId> nodes = graph_.Nodes();
    std::erase_if(nodes, [&](NodeId id) { return !nodes_.contains(id); });
    Graph out = Subgraph(graph_, nodes);
    const ValueId copy = out.Find(graph_.value(around).name);
    if (copy != ValueId::kNone && out.value(copy).producer != NodeId::kNone &&
        !out.value(copy).is_output && CanBeBorder(around))
      out.AddOutput(copy);
    return out;
  }

 private:
  bool CanBeBorder(ValueId id) const {
    const Value& value = graph_.value(id);
    return varies_.contains(id) && (value.encoding() != nullptr || !value.is_float() ||
                                    value.quant.entry != EntryId::kNone);
  }

  const Graph& graph_;
  std::set<ValueId> varies_;  // with the inputs
  std::set<NodeId> nodes_;
};

}  // namespace

Graph Subgraph(const Graph& graph, const std::vector<NodeId>& nodes) {
  Graph out;
  out.title = graph.title;
  std::map<ValueId, ValueId> copies;
  const auto copy_of = [&](ValueId id) {
    if (id == ValueId::kNone) return id;
    if (copies.contains(id)) return copies[id];
    const Value& value = graph.value(id);
    return copies[id] = value.constant ? out.AddConstant(value.name, *value.constant, value.quant)
                                       : out.AddValue(value.name, value.type, value.quant);
  };
  for (const NodeId id : nodes) {
    Node node = graph.node(id);
    for (ValueId& operand : node.operands) operand = copy_of(operand);
    for (ValueId& output : node.outputs) output = copy_of(output);
    out.AddNode(std::move(node));
  }
  for (const auto& [id, copy] : copies) {
    const Value& value = out.value(copy);
    if (value.is_dangling()) out.AddInput(copy);
    // An output in the middle would keep a target from fusing what it fused in the whole model.
    if (value.producer != NodeId::kNone && (value.uses.empty() || graph.value(id).is_output))
      out.AddOutput(copy);
  }
  return out;
}

Graph Excerpt(const Graph& graph, ValueId around, int before, int after) {
  Cutter cutter(graph);
  const bool is_computed = graph.value(around).producer != NodeId::kNone;
  cutter.TakeAfter(around, is_computed ? after : std::max(after, 1));
  cutter.TakeBefore(around, std::max(before, 1));
  return cutter.Build(around);
}

}  // namespace qconv
