#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "converter/ops/elementwise.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/common_edits.h"
#include "passes/support/pads.h"
#include "passes/support/replacement.h"

namespace qconv {
namespace {

bool PadsEndOfRows(const Site& site) {
  const std::optional<Tensor> amounts = site.graph.SmallConstant(site.node.input(1));
  if (!amounts || amounts->size() < 2 || site.node.has_input(3) ||
      site.node.Text("mode") != "constant" || site.OutputBits() == 0)
    return false;
  const std::vector<int64_t> pads = amounts->ToInts();
  return pads[pads.size() / 2 - 1] == 0 && pads.back() > 0;
}

absl::Status PadByConcat(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Graph& graph = site.graph;
  const Node& pad = site.node;
  const NodeId id = site.id;
  const Fact* fact = violation.fact;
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
}

}  // namespace

// Before: y = Pad(x, [0, 0, 0, 2])
// After:  y = Concat<axis = 1>(x, border)
//
// The constant needs a grid of its own: on the output's, the target makes a Pad of the Concat
// again. split-pads has left no other axis to such a Pad.
Legalisation RowEndPads() {
  return {{{.name = "pads-end-of-rows", .hazard = PadsEndOfRows}},
          Remedy{"pad-by-concat",
                 "Writes a Pad at the end of the last axis as a Concat",
                 {"pads-end-of-rows"},
                 {"Pad"},
                 PadByConcat}};
}

}  // namespace qconv
