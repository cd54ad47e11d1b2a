#include "converter/check/journal_findings.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converter/check/entry_findings.h"

namespace qconv {
namespace {

std::optional<std::pair<Code, Severity>> MeaningOfCiting(const Fact& fact) {
  if (fact.only_int8 || fact.zero_centred || fact.float_bias)
    return std::pair(Code::kNotInteger, Severity::kError);
  if (fact.drops_qdq_pairs) return std::pair(Code::kLostClamp, Severity::kError);
  if (fact.highest_code || fact.narrow_weights_symmetric || fact.min_multiplier)
    return std::pair(Code::kInexactOnTarget, Severity::kWarning);
  return std::nullopt;
}

}  // namespace

Findings FindInJournal(const Journal& journal, const Graph& input, const Profile& profile) {
  Diagnostics found = journal.diagnostics;
  constexpr std::array kOfTheInput = {Code::kDanglingInput, Code::kDynamicShape,
                                      Code::kRestoredInput, Code::kRuinousMask};
  std::erase_if(
      found, [&](const Diagnostic& one) { return !absl::c_linear_search(kOfTheInput, one.code); });
  Findings findings = AsFindings(found);

  for (const EditRecord& edit : journal.edits) {
    const auto fact = std::ranges::find(profile.facts, edit.fact, &Fact::id);
    const auto meaning = fact == profile.facts.end() ? std::nullopt : MeaningOfCiting(*fact);
    if (!meaning) continue;
    // A grid that the conversion made itself says nothing about the input.
    const auto change = std::ranges::find_if(edit.changes, [&](const ValueChange& one) {
      return input.contains(one.value) && input.value(one.value).encoding() != nullptr;
    });
    const bool only_adds = std::ranges::none_of(
        edit.changes, [](const ValueChange& one) { return one.before.has_value(); });
    if (edit.changes.empty() || (change == edit.changes.end() && !only_adds)) continue;
    findings.push_back(
        {{meaning->first, (change == edit.changes.end() ? edit.changes.front() : *change).name,
          absl::StrCat("it breaks a rule of the target: ", fact->says, " (", fact->id, ")"),
          "convert the model"},
         meaning->second});
    findings.back().mended = true;
  }
  return findings;
}

}  // namespace qconv
