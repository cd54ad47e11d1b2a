#include <utility>
#include <vector>

#include "passes/builtin.h"
#include "passes/support/barriers.h"
#include "passes/support/surgery.h"

namespace qconv {

// Max(a, a) changes no number, and no optimiser that is known looks through it.
absl::Status InsertBarriers(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  std::vector<std::pair<Use, const Fact*>> places;
  RangeAnalysis ranges(graph, rewriter.ops());
  for (const NodeId id : graph.Nodes()) {
    for (const Use use : rewriter.ops().FloatOperands(graph, id, Role::kData)) {
      if (const Fact* fact = CauseOfBarrier(rewriter, ranges, use)) places.emplace_back(use, fact);
    }
  }
  for (const auto& [use, fact] : places) {
    const ValueId id = graph.node(use.node).input(use.operand);
    Edit edit = rewriter.Begin(EditClass::kExact,
                               "put a barrier between two ops that the target would fuse wrongly");
    edit.Cite(*fact);
    edit.Rewire(use, edit.Add({"Max", {id, id}}, graph.value(id).name + "_barrier",
                              CopiedFrom(graph.value(id))));
    ABSL_RETURN_IF_ERROR(rewriter.Commit(std::move(edit)));
  }
  return absl::OkStatus();
}

}  // namespace qconv
