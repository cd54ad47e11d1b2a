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

}  // namespace qconv
