#include "passes/support/barriers.h"

#include "converter/analysis/clamps.h"

namespace qconv {

const Fact* CauseOfBarrier(const Rewriter& rewriter, RangeAnalysis& ranges, Use use) {
  const Graph& graph = rewriter.graph();
  const Node& reader = graph.node(use.node);
  const ValueId id = reader.operands[use.operand];
  const Value& input = graph.value(id);
  if (input.constant || input.encoding() == nullptr || !input.encoding()->per_tensor() ||
      !reader.domain.empty())
    return nullptr;
  for (const Fact& fact : rewriter.profile().facts) {
    if (fact.barrier && fact.AppliesAfter(graph.ProducerOf(id)) && fact.Endangers(graph, reader))
      return &fact;
    if (fact.forgets_input_clamp && fact.AppliesTo(reader.op) &&
        fact.AppliesAfter(graph.ProducerOf(ClampedAt(graph, rewriter.ops(), id))) &&
        ClampMatters(graph, rewriter.ops(), ranges, use))
      return &fact;
  }
  return nullptr;
}

}  // namespace qconv
