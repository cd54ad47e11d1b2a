#include "converter/driver/inspector.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/ir/printer.h"
#include "converter/match/apply.h"
#include "converter/match/names.h"

namespace qconv {
namespace {

constexpr std::string_view kEveryPass = "all";

}  // namespace

absl::Status Inspector::CheckNames() const {
  const auto check = [&](std::string_view flag, const std::string& name) {
    return Within(flag, CheckPassOrRule(name, toolkit_.passes, toolkit_.rules));
  };
  const auto is_rule = [&](const std::string& name) {
    return std::ranges::count(toolkit_.rules, name, &Rule::name) > 0;
  };
  for (const std::string& name : wanted_.disabled)
    ABSL_RETURN_IF_ERROR(check("--disable-pass", name));
  for (const std::string& name : wanted_.print_after) {
    if (name != kEveryPass) ABSL_RETURN_IF_ERROR(check("--print-after", name));
    if (is_rule(name))
      return BadInput("--print-after: ", Quoted(name), " is a rule; give ", kRulesPass);
  }
  for (const std::string& name : wanted_.explained) {
    ABSL_RETURN_IF_ERROR(check("--explain", name));
    if (!is_rule(name))
      return BadInput("--explain: ", Quoted(name), " is a pass; --report lists what it declined");
  }
  return absl::OkStatus();
}

absl::StatusOr<PassOptions> Inspector::Watching(PassOptions options, const Profile& profile,
                                                int64_t earlier_edits) {
  edits_ = earlier_edits;
  if (wanted_.most_edits) options.most_edits = *wanted_.most_edits - earlier_edits;
  ABSL_ASSIGN_OR_RETURN(const auto active, ActiveRules(toolkit_.rules, profile, options));
  const bool applies_rules = !absl::c_linear_search(wanted_.disabled, kRulesPass);
  for (const Rule& rule : toolkit_.rules) {
    if (absl::c_linear_search(wanted_.explained, rule.name))
      probes_.emplace_back(rule, applies_rules && absl::c_linear_search(active, &rule));
  }
  options.before_pass = [this](const Rewriter& rewriter) {
    if (rewriter.pass() != kRulesPass) return;
    for (RuleProbe& probe : probes_) probe.Observe(rewriter.graph(), rewriter.ops());
  };
  options.after_pass = std::bind_front(&Inspector::PrintAfter, this);
  return options;
}

// A pass runs many times. Its first run is shown if it is named, and then each run that edits.
void Inspector::PrintAfter(const Rewriter& rewriter, int64_t edits_made) {
  edits_ += edits_made;
  const bool is_named = absl::c_linear_search(wanted_.print_after, rewriter.pass());
  if (!is_named && !absl::c_linear_search(wanted_.print_after, kEveryPass)) return;
  if (edits_made == 0 && (!is_named || printed_.contains(rewriter.pass()))) return;
  printed_.insert({rewriter.pass(), std::string(kEveryPass)});
  toolkit_.trace(absl::StrCat("# After ", rewriter.pass(), ": ", Counted(edits_made, "edit"), ", ",
                              edits_, " so far\n", ToString(rewriter.graph())));
}

Diagnostics Inspector::Conclude() const {
  for (const std::string& name : wanted_.print_after) {
    if (printed_.contains(name)) continue;
    toolkit_.trace(name == kEveryPass ? "# No pass made an edit"
                                      : absl::StrCat("# The pass ", name, " did not run"));
  }
  if (wanted_.disabled.empty()) return {};
  return {{Code::kPartialPipeline, "",
           absl::StrCat("the conversion left out ", absl::StrJoin(wanted_.disabled, ", ")),
           "leave out --disable-pass, or run `qconv check` on the output"}};
}

std::vector<RuleAccount> Inspector::Accounts(const Graph& final, const Journal& journal) const {
  std::vector<RuleAccount> accounts;
  accounts.reserve(probes_.size());
  for (const RuleProbe& probe : probes_) accounts.push_back(probe.Conclude(final, journal));
  return accounts;
}

}  // namespace qconv
