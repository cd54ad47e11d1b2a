#include "passes/builtin.h"
#include "passes/support/replacement.h"
#include "passes/support/surgery.h"

namespace qconv {

// PRelu as a choice between x and x times its slope. Both can lie on the output's grid.
absl::Status SpellOutSlopes(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, "PRelu", [&](NodeId id, const Node& prelu) {
    const Fact* fact = rewriter.profile().Against(LoneChannelSlopes, graph, prelu);
    const ValueId x = prelu.input(0);
    if (fact == nullptr || graph.value(x).encoding() == nullptr) return absl::OkStatus();
    Replacement choice(rewriter, id, EditClass::kUnround,
                       "spelled out a PRelu that the target does not take");
    choice.edit().Cite(*fact);
    return choice.Commit(
        {"Where",
         {choice.Add({"Greater", {x, choice.Scalar(0)}}), x, choice.Add({"Mul", prelu.operands})}});
  });
}

}  // namespace qconv
