#ifndef QCONV_MATCH_NAMES_H_
#define QCONV_MATCH_NAMES_H_

#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/match/rule.h"
#include "converter/rewrite/pass_manager.h"

namespace qconv {

// Passes and rules share one set of names. Fails unless one of them has this name.
absl::Status CheckPassOrRule(std::string_view name, const PassManager& passes,
                             const std::vector<Rule>& rules);

}  // namespace qconv

#endif  // QCONV_MATCH_NAMES_H_
