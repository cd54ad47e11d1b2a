#include <utility>

#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {

// Two Q/DQ pairs in a row get merged. A Clip to the range that both grids share changes no number,
// keeps them apart, and still clips if the target fuses it with the op before.
absl::Status ClipBetweenGrids(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Fact* fact = rewriter.profile().Find(&Fact::clip_between_grids);
  if (fact == nullptr) return absl::OkStatus();
  return ForEachNode(graph, kRequantize, [&](NodeId id, const Node& node) {
    const Value& output = graph.value(node.output());
    const Encoding* from = graph.value(node.input(0)).encoding();
    const Encoding* to = output.encoding();
    if (from == nullptr || to == nullptr || from->type() != to->type() || !to->per_tensor() ||
        from->SameGrid(*to)) {
      return absl::OkStatus();
    }
    Edit edit = rewriter.Begin(
        EditClass::kExact, "put a change of encoding on a Clip, which optimisers leave in place");
    edit.Cite(*fact);
    edit.Remove(id);
    Node clip = ClipNode(edit, node.input(0), to->range().ClampedTo(from->range()), output.name);
    clip.outputs = node.outputs;
    clip.name = node.name;
    edit.Define(std::move(clip));
    return rewriter.Commit(std::move(edit));
  });
}

}  // namespace qconv
