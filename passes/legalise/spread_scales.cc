#include <vector>

#include "converter/quant/grids.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/weight_edits.h"

namespace qconv {
namespace {

bool IsPointwiseOnOneScale(const Site& site) {
  const Encoding* grid = site.InputGrid(1);
  if (grid == nullptr || !grid->per_tensor() || !grid->symmetric() || !site.Input(1).constant)
    return false;
  const Shape weight = site.InputShape(1);
  return weight.size() > 2 && weight[0] > 1 && ElementCount(weight) == weight[0];
}

absl::Status SpreadScale(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Encoding& grid = *site.InputGrid(1);
  ABSL_ASSIGN_OR_RETURN(const Encoding spread,
                        CentredGrid({grid.type().bits, true}, Granularity::PerAxis(0),
                                    std::vector(site.InputShape(1)[0], grid.scale())));
  return MoveWeight(rewriter, site, *violation.fact, WeightGrid{spread, 0});
}

}  // namespace

// Before: w {scale s}
// After:  w {scales s, s, ..., s}
Legalisation LoneScales() {
  return {{{.name = "pointwise-on-one-scale", .hazard = IsPointwiseOnOneScale}},
          Remedy{"spread-scales",
                 "Repeats a depthwise weight's one scale for each channel",
                 {"pointwise-on-one-scale"},
                 {"Conv"},
                 SpreadScale}};
}

}  // namespace qconv
