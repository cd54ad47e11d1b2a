#include <utility>
#include <vector>

#include "converter/analysis/clamps.h"
#include "converter/analysis/ranges.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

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

}  // namespace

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
