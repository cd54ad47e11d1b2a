#include "converter/match/names.h"

#include "absl/algorithm/container.h"
#include "converter/base/nearest_name.h"
#include "converter/base/text.h"

namespace qconv {

absl::Status CheckPassOrRule(std::string_view name, const PassManager& passes,
                             const std::vector<Rule>& rules) {
  std::vector<std::string_view> known;
  for (const Pass& pass : passes.passes()) known.emplace_back(pass.name);
  for (const Rule& rule : rules) known.emplace_back(rule.name);
  if (absl::c_linear_search(known, name)) return absl::OkStatus();
  return BadInput("there is no pass or rule ", Quoted(name), NearestNameHint(name, known),
                  "; see `qconv passes`, and load a plugin's with --plugin");
}

}  // namespace qconv
