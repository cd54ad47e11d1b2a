#ifndef QCONV_MATCH_APPLY_H_
#define QCONV_MATCH_APPLY_H_

#include <vector>

#include "converter/match/rule.h"
#include "converter/rewrite/rewriter.h"

namespace qconv {

// One sweep from the outputs back, so that a longer spelling wins over a part of itself. At one
// node, an earlier rule wins. Near misses are declined with their reason.
absl::Status ApplyRules(const std::vector<const Rule*>& rules, Rewriter& rewriter);

}  // namespace qconv

#endif  // QCONV_MATCH_APPLY_H_
