#ifndef QCONV_PASSES_SUPPORT_WEIGHT_EDITS_H_
#define QCONV_PASSES_SUPPORT_WEIGHT_EDITS_H_

#include <optional>

#include "converter/rewrite/rewriter.h"
#include "converter/target/judge.h"
#include "passes/support/weight_grids.h"

namespace qconv {

// Nothing unless the node has a constant weight that a fact restricts.
std::optional<WeightRules> WeightRulesAt(const Site& site);

// Whether a narrower grid of qconv's choice has cost accuracy, and the target has a wider one.
bool MustBeWide(const Rewriter& rewriter, const Value& weight, const WeightRules& rules);

// Puts the node's weight on the chosen grid.
absl::Status MoveWeight(Rewriter& rewriter, const Site& site, const Fact& cause,
                        const absl::StatusOr<WeightGrid>& choice);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_WEIGHT_EDITS_H_
