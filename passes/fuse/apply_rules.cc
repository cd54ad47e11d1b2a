#include <string>
#include <vector>

#include "converter/match/apply.h"
#include "passes/builtin.h"

namespace qconv {

absl::Status ApplyProfileRules(const std::vector<Rule>& rules, Rewriter& rewriter) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<const Rule*> active,
                        ActiveRules(rules, rewriter.profile(), rewriter.options()));
  return ApplyRules(active, rewriter);
}

// Some facts are about widths, which are known only once the gaps are filled.
absl::Status ApplyMendingRules(const std::vector<Rule>& rules, Rewriter& rewriter) {
  ABSL_ASSIGN_OR_RETURN(std::vector<const Rule*> active,
                        ActiveRules(rules, rewriter.profile(), rewriter.options()));
  std::erase_if(active, [](const Rule* rule) { return rule->mends.empty(); });
  return ApplyRules(active, rewriter);
}

}  // namespace qconv
