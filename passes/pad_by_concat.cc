#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "converter/ops/elementwise.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "passes/builtin.h"
#include "passes/support/pads.h"
#include "passes/support/replacement.h"
#include "passes/support/surgery.h"

namespace qconv {

// The constant needs a grid of its own: on the output's, the target makes a Pad of the Concat
// again. split-pads has left no other axis to such a Pad.
absl::Status PadByConcat(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, "Pad", [&](NodeId id, const Node& pad) -> absl::Status {
    const Fact* fact = rewriter.profile().Against(PadsEndOfRows, graph, pad);
    if (fact == nullptr) return absl::OkStatus();
    const std::vector<int64_t> pads = KnownPads(graph, pad).value_or(std::vector<int64_t>());
    const std::optional<Tensor> fill =
        pad.has_input(2) ? graph.SmallConstant(pad.input(2)) : Tensor::FloatScalar(0);
    if (!HasStaticShapes(graph, pad) || !fill || fill->size() != 1 ||
        !graph.value(pad.output()).encoding()->per_tensor() ||
        std::ranges::count(pads, 0) + 1 != std::ssize(pads)) {
      rewriter.Decline(id, "parameters-misfit",
                       "it does not add a known constant to one axis of known size");
      return absl::OkStatus();
    }
    Replacement joined(rewriter, id, EditClass::kExact,
                       "wrote a Pad at the end of the last axis as a Concat");
    joined.edit().Cite(*fact);
    const Value& output = graph.value(pad.output());
    Shape shape = *output.type.shape;
    shape.back() = pads.back();
    const Tensor level = Snap(fill->Reshaped({}), *output.encoding());
    ABSL_ASSIGN_OR_RETURN(const Encoding grid,
                          CoveringGrid(ChannelRanges(level, {})[0], output.encoding()->type()));
    const ValueId border =
        joined.edit().AddConstant(output.name + "_border", Constant(BroadcastTo(level, shape)),
                                  QuantState::On(grid, Origin::kTarget, fact->id));
    joined.edit().NoteOriginal(border, Constant(BroadcastTo(fill->Reshaped({}), shape)));
    return joined.Commit({"Concat", {pad.input(0), border}, {}, {{"axis", std::ssize(shape) - 1}}});
  });
}

}  // namespace qconv
