#include "converter/proof/work.h"

namespace qconv {
namespace {

// Fitted to the simulator's times on twelve networks of the zoo. Most are within a factor of two.
constexpr Work kEachCompilation = 35e6;
constexpr Work kEachCompiledOp = 1e6;
constexpr Work kEachCompiledElement = 10;
constexpr Work kEachComputedOp = 0.2e6;
constexpr Work kEachComputedElement = 30;
constexpr Work kEachNormalisedElement = 1000;
constexpr Work kEachRewrittenOp = 0.1e6;

double ElementsOf(const Value& value) {
  return value.type.is_static() ? static_cast<double>(ElementCount(*value.type.shape)) : 0;
}

double MultiplyAdds(const Graph& graph, const OpRegistry& ops, NodeId id) {
  const Node& node = graph.node(id);
  if (!SumsProducts(ops, node)) return 0;
  const Value& weight = graph.value(node.input(1));
  const Value& input = graph.value(node.input(0));
  const double outputs = ElementsOf(graph.value(node.output()));
  if (ElementsOf(weight) == 0 || ElementsOf(input) == 0) return 0;
  if (node.Is("MatMul")) return outputs * static_cast<double>(input.type.shape->back());
  const int axis = ops.ChannelAxis(graph, {id, 1}).value_or(0);
  return outputs * ElementsOf(weight) / static_cast<double>(weight.type.shape->at(axis));
}

}  // namespace

bool SumsProducts(const OpRegistry& ops, const Node& node) {
  const OpDef* def = ops.Find(node);
  return def != nullptr && def->channel_axis && node.has_input(1);
}

Work WorkToCompile(const Graph& graph) {
  Work work = kEachCompilation + kEachCompiledOp * static_cast<double>(graph.Nodes().size());
  for (const ValueId id : graph.Values())
    work += kEachCompiledElement * ElementsOf(graph.value(id));
  return work;
}

Work WorkToRun(const Graph& graph, const OpRegistry& ops) {
  Work work = 0;
  for (const NodeId id : graph.Nodes()) work += kEachComputedOp + MultiplyAdds(graph, ops, id);
  for (const ValueId id : graph.Values()) {
    const Node* producer = graph.ProducerOf(id);
    const bool is_norm = producer != nullptr && producer->Is("InstanceNormalization");
    if (!graph.value(id).constant) {
      work +=
          (is_norm ? kEachNormalisedElement : kEachComputedElement) * ElementsOf(graph.value(id));
    }
  }
  return work;
}

Work WorkToRewrite(const Graph& graph) {
  return kEachRewrittenOp * static_cast<double>(graph.Nodes().size());
}

}  // namespace qconv
