#include <algorithm>
#include <vector>

#include "passes/builtin.h"
#include "passes/support/barriers.h"
#include "passes/support/replacement.h"

namespace qconv {

// Before: y = PRelu(x, slopes)
// After:  y = Where(Greater(x, 0), x, Mul(x, slopes))
//
// Both choices can lie on the output's grid.
absl::Status SpellOutSlopes(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const std::vector<Fact>& facts = rewriter.profile().facts;
  const auto fact = std::ranges::find(facts, &LoneChannelSlopes, &Fact::hazard);
  if (fact == facts.end()) return absl::OkStatus();
  RangeAnalysis ranges(graph, rewriter.ops());
  std::vector<NodeId> lone = graph.Nodes();
  std::erase_if(lone, [&](NodeId id) {
    const Node& node = graph.node(id);
    if (!node.Is("PRelu") || graph.GridOf(node.input(0)) == nullptr) return true;
    // A barrier would part it from its Conv.
    return !fact->Endangers(graph, node) &&
           !(WideChannelSlopes(graph, node) && CauseOfBarrier(rewriter, ranges, {id, 0}));
  });
  for (const NodeId id : lone) {
    Replacement choice(rewriter, id, EditClass::kUnround,
                       "spelled out a PRelu that the target does not take");
    choice.edit().Cite(*fact);
    const Node& prelu = choice.original();
    const ValueId x = prelu.input(0);
    ABSL_RETURN_IF_ERROR(choice.Commit({"Where",
                                        {choice.Add({"Greater", {x, choice.Scalar(0)}}), x,
                                         choice.Add({"Mul", prelu.operands})}}));
  }
  return absl::OkStatus();
}

}  // namespace qconv
