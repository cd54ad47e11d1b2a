// Before: y {uint16, 0 to 1.3} = Log(x)
// After:  y {uint16, 0 to 1.3} = Requantize(Log(x) {uint16, 0 to 4.14})
//
// Some ops are inexact if their input's or output's range is narrower than the profile says. Such
// an op gets a 16-bit grid on which it is exact, and the tensor keeps its own.

#include <optional>
#include <string>
#include <utility>

#include "converter/quant/grids.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/coarse_steps.h"
#include "passes/support/common_edits.h"

namespace qconv {
namespace {

// The output, or else the first input.
Violations FindNarrowGrid(const Site& site) {
  for (const auto& [field, grid] : {std::pair(&Fact::narrowest_output, site.OutputGrid()),
                                    {&Fact::narrowest_input, site.InputGrid()}}) {
    if (grid == nullptr || !site.node.domain.empty()) continue;
    const auto has_its_type = [type = grid->type()](const NarrowestGrid& limit) {
      return limit.type == type;
    };
    const Fact* fact = site.profile.Find(field, site.node.op, has_its_type);
    if (fact != nullptr && grid->range().hi - grid->range().lo < (fact->*field)->span)
      return {Against(*fact, Effect::kWrong).AtOperand(field == &Fact::narrowest_input ? 0 : -1)};
  }
  return {};
}

absl::Status WidenNarrowGrid(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Fact& fact = *violation.fact;
  const bool is_input = violation.operand == 0;
  const NarrowestGrid limit = is_input ? *fact.narrowest_input : *fact.narrowest_output;
  const ValueId id = is_input ? site.node.input(0) : site.node.output();
  Interval range = site.graph.GridOf(id)->range();
  if (limit.type.bits == 16) range.hi = range.lo + 1.01 * limit.span;
  ABSL_ASSIGN_OR_RETURN(const Encoding grid, CoveringGrid(range, {.bits = 16}));
  const QuantState wide = QuantState::On(grid, Origin::kTarget, fact.id);
  if (!is_input) ReportCoarseSteps(rewriter, site, grid, fact);

  Edit edit = rewriter.Begin(EditClass::kRegrid,
                             "ran an op on a wider encoding, as the target is inexact on its own");
  edit.Cite(fact);
  if (is_input) {
    edit.Rewire({site.id, 0},
                edit.Add({std::string(kRequantize), {id}}, site.Input().name + "_wide", wide));
  } else {
    RequantizeAfter(edit, site.graph, id, "_wide", wide);
  }
  return rewriter.Commit(std::move(edit));
}

}  // namespace

Legalisation NarrowGrids() {
  return {{{"narrow-grids", FindNarrowGrid}},
          Remedy{"widen-narrow-grids",
                 "Runs an op on a wider encoding where the target is inexact on its own",
                 {"narrow-grids"},
                 {},
                 WidenNarrowGrid}};
}

}  // namespace qconv
