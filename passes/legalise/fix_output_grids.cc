// Before: y {uint16, any scale} = Sigmoid(x)
// After:  y {uint16, scale 1 / 65536} = Sigmoid(x), with a Requantize after it if y's grid clipped
//
// The target would replace y's grid in silence, and the next bias would then be on a wrong scale.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/analysis/ranges.h"
#include "converter/analysis/shared_grids.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/coarse_steps.h"
#include "passes/support/common_edits.h"

namespace qconv {
namespace {

// The node's output, and every tensor that has its grid only because it holds the same numbers.
std::vector<ValueId> SharersOfOutput(const Site& site) {
  return SharersOfGrid(site.graph, site.ops, site.node.output(), [&](NodeId id) {
    const bool must_share = site.profile.Find(&Fact::same_grid, site.graph.node(id).op) != nullptr;
    // Another grid might not hold a level, such as a Pad's constant.
    return must_share || (SelectsFromOneTensor(site.graph, site.ops, id) &&
                          site.ops.FloatOperands(site.graph, id, Role::kLevel).empty());
  });
}

Violations FindOtherGrid(const Site& site) {
  const Encoding* grid = site.node.domain.empty() ? site.OutputGrid() : nullptr;
  const Fact* fact = grid != nullptr ? site.profile.FixedGrid(site.node.op, grid->type()) : nullptr;
  if (fact == nullptr || grid->SameGrid(*fact->output_grid)) return {};
  return {Against(*fact, Effect::kWrong)};
}

absl::Status FixOutputGrid(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Graph& graph = site.graph;
  const Node& node = site.node;
  const Fact* fact = violation.fact;
  const OpDef* def = site.ops.Find(node);
  const Encoding* grid = site.OutputGrid();
  if (def == nullptr) return absl::OkStatus();
  const Encoding* input = graph.value(node.input(0)).encoding();
  const std::array input_range = {input ? input->range() : Interval{}};
  const Interval reachable = def->range ? def->range(node, input_range) : Interval{};
  const bool clips =
      !grid->per_tensor() || !grid->range().Widened(grid->scale()).Contains(reachable);
  ReportCoarseSteps(rewriter, site, *fact->output_grid, *fact);
  Edit edit = rewriter.Begin(EditClass::kRegrid,
                             absl::StrCat("put ", node.op, " on the encoding that the target fixes",
                                          clips ? ", and kept its entry's clipping after it" : ""));
  edit.Cite(*fact);
  const std::vector<ValueId> sharers = SharersOfOutput(site);
  // A graph input that shares the grid, as a state's does, may hold numbers beyond this op's range,
  // so it must not get the fixed grid.
  const auto is_input = [&](ValueId id) { return graph.value(id).is_input; };
  if (clips || std::ranges::any_of(sharers, is_input)) {
    RequantizeAfter(edit, graph, node.output(), "_fixed",
                    QuantState::On(*fact->output_grid, Origin::kTarget, fact->id));
  } else {
    for (const ValueId id : sharers) edit.Regrid(id, *fact->output_grid, Origin::kTarget, fact->id);
  }
  return rewriter.Commit(std::move(edit));
}

}  // namespace

Legalisation FixedGrids() {
  return {{{"fixed-grids", FindOtherGrid}},
          Remedy{"fix-output-grids",
                 "Puts 16-bit Sigmoid and Tanh on their fixed encodings",
                 {"fixed-grids"},
                 {},
                 FixOutputGrid}};
}

}  // namespace qconv
