#ifndef QCONV_MATCH_APPLY_H_
#define QCONV_MATCH_APPLY_H_

#include <vector>

#include "converter/match/rule.h"
#include "converter/rewrite/rewriter.h"

namespace qconv {

// The pass that calls ApplyRules.
inline constexpr std::string_view kRulesPass = "apply-rules";

// The rules of plugins, and then those that the profile names.
absl::StatusOr<std::vector<const Rule*>> ActiveRules(const std::vector<Rule>& rules,
                                                     const Profile& profile,
                                                     const PassOptions& options);

// One sweep from the outputs back, so that a longer spelling wins over a part of itself. At one
// node, an earlier rule wins. Near misses are declined with their reason.
absl::Status ApplyRules(const std::vector<const Rule*>& rules, Rewriter& rewriter);

}  // namespace qconv

#endif  // QCONV_MATCH_APPLY_H_
