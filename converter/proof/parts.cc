#include "converter/proof/parts.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_join.h"
#include "converter/emit/excerpt.h"
#include "converter/proof/work.h"

namespace qconv {
namespace {

constexpr size_t kMostOpsInGroup = 32;
constexpr int kLongestLeadIn = 3;

std::string TypeText(const Value& value) {
  std::string text = value.type.ToString();
  if (const Encoding* grid = value.encoding()) {
    absl::StrAppend(&text, grid->type().name(), ":", grid->scales().size());
  } else if (value.constant && value.constant->size() <= 8 && !value.is_float()) {
    const absl::StatusOr<Tensor> numbers =
        value.constant->Materialize();  // axes, pads and the like
    if (numbers.ok()) absl::StrAppend(&text, absl::StrJoin(numbers->ToInts(), ","));
  }
  return value.constant ? "const " + text : text;
}

}  // namespace

Graph PartOf(const Graph& graph, const NodeSet& nodes) {
  // Each after its producers, and without a walk over the whole graph.
  std::vector<NodeId> ordered;
  NodeSet seen;
  for (const NodeId last : nodes) {
    for (std::vector<NodeId> pending = {last}; !pending.empty();) {
      const std::vector<ValueId>& operands = graph.node(pending.back()).operands;
      const auto awaited = std::ranges::find_if(operands, [&](ValueId id) {
        return id != ValueId::kNone && nodes.contains(graph.value(id).producer) &&
               !seen.contains(graph.value(id).producer);
      });
      if (awaited != operands.end()) {
        pending.push_back(graph.value(*awaited).producer);
        continue;
      }
      if (seen.insert(pending.back()).second) ordered.push_back(pending.back());
      pending.pop_back();
    }
  }
  Graph part = Subgraph(graph, ordered);
  // What the rest of the graph reads must be seen too.
  for (const ValueId id : part.Values()) {
    const Value& value = part.value(id);
    const auto is_outside = [&](Use use) { return !nodes.contains(use.node); };
    if (value.producer != NodeId::kNone && !value.is_output &&
        std::ranges::any_of(graph.value(graph.Find(value.name)).uses, is_outside))
      part.AddOutput(id);
  }
  return part;
}

std::vector<NodeId> NodesOf(const Graph& part, const Graph& whole) {
  std::vector<NodeId> nodes = part.Nodes();
  for (NodeId& id : nodes) id = whole.value(whole.Find(part.NameOf(id))).producer;
  return nodes;
}

std::vector<NodeSet> Groups(const Graph& graph, const OpRegistry& ops) {
  std::vector<NodeSet> groups;
  std::vector<size_t> group_of(graph.node_capacity());
  for (const NodeId id : graph.Nodes()) {
    std::optional<size_t> latest;
    for (const ValueId operand : graph.node(id).operands) {
      if (operand == ValueId::kNone || graph.value(operand).producer == NodeId::kNone) continue;
      latest = std::max(latest.value_or(0), group_of[IndexOf(graph.value(operand).producer)]);
    }
    if (!latest || SumsProducts(ops, graph.node(id)) || groups[*latest].size() == kMostOpsInGroup) {
      latest = groups.size();
      groups.emplace_back();
    }
    group_of[IndexOf(id)] = *latest;
    groups[*latest].insert(id);
  }
  return groups;
}

NodeSet WithLeadIn(const Graph& graph, const OpRegistry& ops, NodeSet nodes) {
  NodeSet front = nodes;
  for (int step = 0; step < kLongestLeadIn; ++step) {
    for (const NodeId id : std::exchange(front, {})) {
      for (const ValueId operand : graph.node(id).operands) {
        const Node* producer = operand == ValueId::kNone ? nullptr : graph.ProducerOf(operand);
        if (producer != nullptr && graph.value(operand).has_one_reader() &&
            !SumsProducts(ops, *producer) && nodes.insert(graph.value(operand).producer).second)
          front.insert(graph.value(operand).producer);
      }
    }
  }
  return nodes;
}

NodeSet WithReaders(const Graph& graph, const OpRegistry& ops, NodeSet nodes, int steps) {
  NodeSet front = nodes;
  for (int step = 0; step < steps; ++step) {
    for (const NodeId id : std::exchange(front, {})) {
      for (const ValueId output : graph.node(id).outputs) {
        if (output == ValueId::kNone || graph.value(output).uses.size() > kMostOpsInGroup) continue;
        for (const Use use : graph.value(output).uses) {
          if (nodes.insert(use.node).second && !SumsProducts(ops, graph.node(use.node)))
            front.insert(use.node);
        }
      }
    }
  }
  return nodes;
}

std::vector<Graph> Blocks(const Graph& graph, const OpRegistry& ops, int reader_steps) {
  std::vector<Graph> blocks;
  for (const NodeSet& group : Groups(graph, ops)) {
    NodeSet nodes = WithLeadIn(graph, ops, group);
    nodes.merge(WithReaders(graph, ops, group, reader_steps));
    blocks.push_back(PartOf(graph, nodes));
  }
  return blocks;
}

Graph Counterpart(const Graph& part, const Graph& before, const Graph& after) {
  const auto is_inside = [&](const Value& value) {
    const ValueId own = part.Find(value.name);
    return own == ValueId::kNone ? before.Find(value.name) == ValueId::kNone
                                 : !part.value(own).is_input;
  };
  std::vector<ValueId> pending;
  for (const ValueId id : part.outputs()) {
    const Value& output = part.value(id);
    if (pending.emplace_back(after.Find(output.name)) == ValueId::kNone && output.uses.empty())
      return {};
  }
  NodeSet nodes;
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (id == ValueId::kNone) continue;
    const Value& value = after.value(id);
    if (value.producer != NodeId::kNone && is_inside(value) && nodes.insert(value.producer).second)
      std::ranges::copy(after.node(value.producer).operands, std::back_inserter(pending));
  }
  return PartOf(after, nodes);
}

std::string SignatureOf(const Graph& graph, NodeId id) {
  const Node& node = graph.node(id);
  std::string text = absl::StrCat(node.domain, node.op);
  for (const auto& [name, attribute] : node.attributes)
    absl::StrAppend(&text, " ", name, "=", ToString(attribute));
  for (const std::vector<ValueId>* side : {&node.operands, &node.outputs}) {
    for (const ValueId value : *side)
      absl::StrAppend(&text, " ", value == ValueId::kNone ? "-" : TypeText(graph.value(value)));
  }
  return text;
}

std::string SignatureOf(const Graph& part) {
  std::string text;
  std::map<ValueId, size_t> numbers;
  for (const NodeId id : part.Nodes()) {
    absl::StrAppend(&text, "\n", SignatureOf(part, id));
    for (const std::vector<ValueId>* side : {&part.node(id).operands, &part.node(id).outputs}) {
      for (const ValueId value : *side)
        absl::StrAppend(&text, " ", numbers.emplace(value, numbers.size()).first->second);
    }
  }
  return text;
}

std::string FingerprintOf(const Graph& graph) {
  absl::crc32c_t sum = absl::ComputeCrc32c(SignatureOf(graph));
  const auto add = [&]<typename List>(const List& list) {
    sum = absl::ExtendCrc32c(sum, {reinterpret_cast<const char*>(list.data()),
                                   list.size() * sizeof(typename List::value_type)});
  };
  for (const ValueId id : graph.Values()) {
    add(graph.value(id).name);
    if (graph.GridOf(id) == nullptr) continue;
    add(graph.GridOf(id)->scales());
    add(graph.GridOf(id)->zero_points());
  }
  return absl::StrCat(absl::Hex(static_cast<uint32_t>(sum), absl::kZeroPad8));
}

}  // namespace qconv
