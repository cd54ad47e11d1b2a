#include <utility>

#include "converter/rewrite/remedy.h"
#include "passes/support/common_edits.h"

namespace qconv {
namespace {

Violations FindPairsInARow(const Site& site) {
  const Fact* fact =
      site.node.Is(kRequantize) ? site.profile.Find(&Fact::clip_between_grids) : nullptr;
  const Encoding* from = fact != nullptr ? site.InputGrid() : nullptr;
  const Encoding* to = site.OutputGrid();
  if (from == nullptr || to == nullptr || from->type() != to->type() || !to->per_tensor() ||
      from->SameGrid(*to))
    return {};
  return {Against(*fact, Effect::kInexact).Called(Code::kAddedConversion)};
}

absl::Status ClipBetweenGrids(Rewriter& rewriter, const Site& site, const Violation& violation) {
  Edit edit = rewriter.Begin(EditClass::kExact,
                             "put a change of encoding on a Clip, which optimisers leave in place");
  edit.Cite(*violation.fact);
  edit.Remove(site.id);
  // A grid that the target fixes may end a step short of its op's results, which is no clamp.
  const bool clamps = site.Input().quant.quantized()->origin != Origin::kTarget;
  const Interval bounds =
      site.OutputGrid()->range().ClampedTo(clamps ? site.InputGrid()->range() : Interval{});
  Node clip = ClipNode(edit, site.node.input(0), bounds, site.Output().name);
  clip.outputs = site.node.outputs;
  clip.name = site.node.name;
  edit.Define(std::move(clip));
  return rewriter.Commit(std::move(edit));
}

}  // namespace

// Two Q/DQ pairs in a row get merged. A Clip to the range that both grids share changes no number,
// keeps them apart, and still clips if the target fuses it with the op before.
Legalisation PairsInARow() {
  return {{{"pairs-in-a-row", FindPairsInARow}},
          Remedy{"clip-between-grids",
                 "Puts each change of grid within one type on a Clip",
                 {"pairs-in-a-row"},
                 {kRequantize},
                 ClipBetweenGrids}};
}

}  // namespace qconv
