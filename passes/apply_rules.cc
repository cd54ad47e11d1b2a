#include <algorithm>
#include <string>
#include <vector>

#include "converter/base/text.h"
#include "converter/match/apply.h"
#include "passes/builtin.h"

namespace qconv {

absl::Status ApplyProfileRules(const std::vector<Rule>& rules, Rewriter& rewriter) {
  std::vector<const Rule*> chosen;
  for (const std::string& name : rewriter.profile().rules) {
    const auto rule = std::ranges::find(rules, name, &Rule::name);
    if (rule == rules.end()) {
      return BadInput("the target ", rewriter.profile().name, " asks for the rule ", Quoted(name),
                      ", which does not exist; correct its profile");
    }
    chosen.push_back(&*rule);
  }
  return ApplyRules(chosen, rewriter);
}

}  // namespace qconv
