#include "passes/support/weight_edits.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "passes/support/weight_types.h"

namespace qconv {

std::optional<WeightRules> WeightRulesAt(const Site& site) {
  const Fact* fact = site.Find(&Fact::weights);
  if (fact == nullptr || site.ops.FloatOperands(site.graph, site.id, Role::kWeight).empty())
    return std::nullopt;
  const bool needs_one_scale =
      site.node.Int("group") > 1 && site.Find(&Fact::grouped_per_tensor) != nullptr;
  return WeightRules{
      *fact->weights,
      needs_one_scale ? std::nullopt : site.ops.ChannelAxis(site.graph, {site.id, 1}),
      HighestCode(site.profile, site.node.op, kWideWeight)};
}

bool MustBeWide(const Rewriter& rewriter, const Value& weight, const WeightRules& rules) {
  return rewriter.options().cautions.widened.contains(weight.name) &&
         absl::c_linear_search(rules.types.per_tensor, kWideWeight);
}

absl::Status MoveWeight(Rewriter& rewriter, const Site& site, const Fact& cause,
                        const absl::StatusOr<WeightGrid>& choice) {
  ABSL_RETURN_IF_ERROR(choice.status());
  Edit edit =
      choice->error_steps == 0
          ? rewriter.Begin(EditClass::kExact,
                           "stored a weight's numbers, unchanged, in a type that the target takes")
          : rewriter.Begin(EditClass::kRegrid,
                           "moved a weight to the nearest encoding that the target takes");
  edit.Cite(cause);
  edit.AllowError(std::max(choice->error_steps, 0.5));
  // Blocks are there to make a weight small, and 16 bits would make it four times as large.
  if (choice->error_steps > 0 &&
      site.InputGrid(1)->granularity().kind != Granularity::Kind::kBlocked)
    edit.MarkChoice(Choice::kWeight);
  edit.Regrid(site.node.input(1), choice->grid, Origin::kTarget, cause.id);
  return rewriter.Commit(std::move(edit));
}

}  // namespace qconv
