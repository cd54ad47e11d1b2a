#include <optional>
#include <string>
#include <utility>

#include "converter/quant/grids.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {

// The op works on a 16-bit grid on which the target is exact, and a change of grid joins that to
// the tensor's own.
absl::Status WidenNarrowGrids(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) -> absl::Status {
    const std::optional<NarrowGrid> narrow =
        FindNarrowGrid(rewriter.profile(), graph, graph.node(id));
    if (!narrow) return absl::OkStatus();
    const Value& value = graph.value(narrow->value);
    Interval range = value.encoding()->range();
    if (narrow->limit.type.bits == 16) range.hi = range.lo + 1.01 * narrow->limit.span;
    ABSL_ASSIGN_OR_RETURN(const Encoding grid, CoveringGrid(range, {.bits = 16}));
    const QuantState wide = QuantState::On(grid, Origin::kTarget, narrow->fact->id);

    Edit edit = rewriter.Begin(
        EditClass::kRegrid, "ran an op on a wider encoding, as the target is inexact on its own");
    edit.Cite(*narrow->fact);
    if (value.producer == id) {
      RequantizeAfter(edit, graph, narrow->value, "_wide", wide);
    } else {
      edit.Rewire({id, 0}, edit.Add({std::string(kRequantize), {narrow->value}},
                                    value.name + "_wide", wide));
    }
    return rewriter.Commit(std::move(edit));
  });
}

}  // namespace qconv
