#include <string>
#include <utility>

#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {

// Where an op must keep its input's grid and its output has another, neither is overwritten: after
// training, the second may clip on purpose.
absl::Status TieGrids(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    const Node& node = graph.node(id);
    const Fact* fact =
        node.domain.empty() ? rewriter.profile().Find(&Fact::same_grid, node.op) : nullptr;
    if (fact == nullptr || !node.has_input(0) || node.output() == ValueId::kNone) {
      return absl::OkStatus();
    }
    const Value& input = graph.value(node.input(0));
    const Value& output = graph.value(node.output());
    if (!input.encoding() || !input.encoding()->per_tensor() || !output.encoding() ||
        ShareGrid(input, output)) {
      return absl::OkStatus();
    }
    if (rewriter.ops().FlowOf(node) == Flow::kSums &&
        !input.encoding()->range().Contains(output.encoding()->range())) {
      rewriter.Decline(id, "range-grows",
                       "its result can leave its input's range, whose grid would then clip it");
      return absl::OkStatus();
    }
    const bool selects = rewriter.ops().FlowOf(node) == Flow::kSelects;
    Edit edit =
        rewriter.Begin(selects ? EditClass::kExact : EditClass::kRegrid,
                       "moved a change of encoding out of an op that must keep its input's");
    edit.Cite(*fact);
    RequantizeAfter(edit, graph, node.output(), "_tied", CopiedFrom(input));
    return rewriter.Commit(std::move(edit));
  });
}

}  // namespace qconv
