#include "converter/driver/second_thoughts.h"

#include <algorithm>

#include "converter/verify/choice_check.h"
#include "converter/verify/verify.h"

namespace qconv {
namespace {

void HeedAddedGrids(const CostlyRegion& region, const Cautions& tried, Cautions& cautions) {
  bool can_widen = false;
  for (const CostlyRegion::AddedGrid& grid : region.added) {
    if (grid.bits >= 16 || tried.widened.contains(grid.tensor)) continue;
    cautions.widened.insert(grid.tensor);
    can_widen = true;
  }
  // A weight that cannot be wider may be the whole cause, and holes beside it would not help.
  if (can_widen || !region.is_ruined ||
      std::ranges::count(region.added, Choice::kWeight, &CostlyRegion::AddedGrid::choice) > 0)
    return;
  for (const CostlyRegion::AddedGrid& grid : region.added) cautions.left_float.insert(grid.tensor);
}

}  // namespace

bool Heed(const Verification& run, Cautions& cautions) {
  const Cautions tried = cautions;
  cautions.disproved.insert(run.disproved.begin(), run.disproved.end());
  for (const CostlyRegion& region : run.costly) {
    HeedAddedGrids(region, tried, cautions);
    cautions.kept_grids.insert(region.dropped_clamps.begin(), region.dropped_clamps.end());
  }
  return cautions != tried;
}

absl::StatusOr<Rewritten> RewriteAsConversion(const QuantizedModel& input, const Profile& profile,
                                              const Toolkit& toolkit, int threads) {
  PassOptions options{.threads = threads};
  for (int tries = 1;; ++tries) {
    ABSL_ASSIGN_OR_RETURN(Rewritten result, Rewrite(input, profile, toolkit, options));
    if (tries == kMostTries || !ChoiceCheck::HasWork(result.journal) ||
        Policy::Lenient().FirstError(result.journal.diagnostics) != nullptr)
      return result;
    const Graph& given = input.model.graph;
    ABSL_ASSIGN_OR_RETURN(const Verification run,
                          MeasureChoices({.floats = given,
                                          .input = given,
                                          .final = result.model.graph,
                                          .journal = EditsOfPasses(result.journal, input),
                                          .entries = input.entries,
                                          .ops = toolkit.ops,
                                          .ties = profile.ties(),
                                          .threads = threads}));
    if (!Heed(run, options.cautions)) return result;
  }
}

}  // namespace qconv
