#include <string>
#include <utility>

#include "converter/quant/grids.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {

// The op writes a 16-bit grid on which the target is exact, and its own grid follows.
absl::Status WidenNarrowOutputs(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) -> absl::Status {
    const Fact* fact = NarrowOutputFact(rewriter.profile(), graph, graph.node(id));
    if (fact == nullptr) return absl::OkStatus();
    const ValueId output = graph.node(id).output();
    Interval range = graph.value(output).encoding()->range();
    if (fact->narrowest_output->type.bits == 16)
      range.hi = range.lo + 1.01 * fact->narrowest_output->span;
    ABSL_ASSIGN_OR_RETURN(const Encoding wide, CoveringGrid(range, {.bits = 16}));

    Edit edit =
        rewriter.Begin(EditClass::kRegrid,
                       "ran an op on a wider grid than its own, on which the target is inexact");
    edit.Cite(*fact);
    edit.Define(
        {std::string(kRequantize),
         {Detach(edit, graph, output, "_wide", QuantState::On(wide, Origin::kTarget, fact->id))},
         {output}});
    return rewriter.Commit(std::move(edit));
  });
}

}  // namespace qconv
