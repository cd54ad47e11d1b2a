#include <algorithm>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/driver/report/summary.h"

namespace qconv {
namespace {

constexpr int kMostKindsOfEdit = 10;
constexpr int kMostRanked = 5;
constexpr int kMostMisses = 3;

void AddEdits(const Journal& journal, Summary& summary) {
  using Kind = std::pair<std::string, EditClass>;
  std::map<Kind, int> counts;
  for (const EditRecord& edit : journal.edits) ++counts[{edit.reason, edit.edit_class}];
  std::vector<std::pair<Kind, int>> kinds(counts.begin(), counts.end());
  // What can change a result comes first.
  std::ranges::stable_sort(kinds, std::greater<>(), [](const auto& kind) {
    return std::pair(kind.first.second, kind.second);
  });
  summary.Add("Changes",
              journal.edits.empty() ? "none" : Counted(std::ssize(journal.edits), "edit"));
  for (const auto& [kind, count] : kinds | std::views::take(kMostKindsOfEdit)) {
    summary.Add(absl::StrFormat("%7d", count),
                absl::StrFormat("%-8s %s", NameOf(kind.second), kind.first));
  }
  if (const auto rest = std::ssize(kinds) - kMostKindsOfEdit; rest > 0) {
    summary.Add("", absl::StrCat("and ", Counted(rest, "more kind"), "; see --report"));
  }
  if (journal.declines.empty()) return;
  summary.Add("Declined", Tally(journal.declines, [](const Decline& decline) {
                return absl::StrCat(decline.pass, " (", decline.code, ")");
              }));
}

void AddIdleFlags(const Conversion& conversion, Summary& summary) {
  const auto is_idle = [&](std::string_view pass) {
    return std::ranges::count(conversion.journal.edits, pass, &EditRecord::pass) == 0;
  };
  if (conversion.options.repair_masks && is_idle("repair-masks")) {
    summary.Add("", "--repair masks found no mask that it could repair");
  }
  if (!conversion.options.calibration.empty() && is_idle("calibrate-holes")) {
    summary.Add("", "--calibrate found no hole that it could measure");
  }
  const std::optional<int64_t> most_edits = conversion.options.inspection.most_edits;
  if (most_edits && *most_edits > std::ssize(conversion.journal.edits))
    summary.Add("", absl::StrCat("--stop-after-edit ", *most_edits, " was not reached"));
}

void AddPlugins(const Conversion& conversion, Summary& summary) {
  const char* label = "Plugins";
  for (const Extension& extension : conversion.extensions) {
    if (extension.kind == Extension::Kind::kTarget) continue;
    summary.Add(std::exchange(label, ""),
                absl::StrCat(Counted(extension.CountEdits(conversion.journal), "edit"), " by ",
                             extension.ToString()));
  }
}

void AddAccount(const RuleAccount& account, const Profile& profile, Summary& summary) {
  summary.Add("Explain", absl::StrCat("the rule ", Quoted(account.rule), " was applied ",
                                      Counted(account.applied, "time")));
  if (!account.active)
    summary.Add("", absl::StrCat("it is disabled, or ", profile.name, " does not ask for it"));
  if (!account.tried) {
    summary.Add("", "the conversion did not get to the rules");
  } else if (account.applied == 0 && account.misses.empty()) {
    summary.Add("", absl::StrCat("its pattern ends in ", account.last_ops,
                                 ", and the graph has no such node when the rules run"));
  }
  const char* kind = "nearest miss";
  for (const RuleAccount::Miss& miss : account.misses | std::views::take(kMostMisses)) {
    summary.Add("", absl::StrCat(std::exchange(kind, "another"), ", at ", Quoted(miss.tensor), " [",
                                 miss.code, "]: ", miss.reason));
  }
  if (const auto rest = std::ssize(account.misses) - kMostMisses; rest > 0) {
    summary.Add("",
                absl::StrCat("and ", Counted(rest, "more miss", "more misses"), "; see --report"));
  }
}

void AddWidening(const Widening& widening, Summary& summary) {
  if (widening.ranking.empty()) {
    return summary.Add("Widened", absl::StrCat("nothing: the output is at ",
                                               DecibelText(widening.before_db), " against float"));
  }
  const auto chosen = std::ranges::count(widening.ranking, true, &Widening::Candidate::chosen);
  summary.Add("Widened",
              absl::StrCat(chosen, " of ", Counted(std::ssize(widening.ranking), "grid"),
                           ": the output goes from ", DecibelText(widening.before_db), " to ",
                           DecibelText(widening.after_db), " against float"),
              widening.reached() ? Tone::kGood : Tone::kBad);
  for (const Widening::Candidate& candidate : widening.ranking | std::views::take(kMostRanked)) {
    summary.Add("", absl::StrCat(Quoted(candidate.tensors.front()), " alone leaves ",
                                 DecibelText(candidate.alone_db)));
  }
  summary.Add(
      "Curve",
      absl::StrJoin(widening.curve, ", ", [](std::string* text, const Widening::Point& point) {
        absl::StrAppend(text, point.widened, ": ", DecibelText(point.decibels));
      }));
}

void AddPorts(const std::vector<IntegerPort>& ports, Summary& summary) {
  for (const IntegerPort& port : ports) {
    summary.Add(port.is_input ? "Input" : "Output",
                absl::StrFormat("%s is %s, with scale %.9g and zero point %d", Quoted(port.tensor),
                                NameOf(port.grid.type().storage()), port.grid.scale(),
                                port.grid.zero_point()));
  }
}

std::string LedgerText(const std::vector<LedgerRow>& ledger) {
  const auto count = [&](std::string* text, Fate fate) {
    absl::StrAppend(text, std::ranges::count(ledger, fate, &LedgerRow::fate), " ", NameOf(fate));
  };
  return absl::StrCat(Counted(std::ssize(ledger), "entry", "entries"), ": ",
                      absl::StrJoin(kFates, ", ", count));
}

std::string FloatText(const Conversion& conversion) {
  if (conversion.non_integer.empty())
    return absl::StrCat("nothing: every op runs in integers on ", conversion.profile.name);
  const auto name_of = [](const NonIntegerOp& op) {
    return op.execution == Execution::kMiscomputed
               ? absl::StrCat(op.op, " (integer, but may be wrong)")
               : op.op;
  };
  return absl::StrCat(Tally(conversion.non_integer, name_of), "; first ",
                      Quoted(conversion.non_integer[0].tensor));
}

Summary::Row VerdictRow(const Verification& result) {
  if (result.verdict == Verdict::kDiffers) {
    return {"Verdict", absl::StrCat("DIFFERS, first at ", Quoted(result.failures[0].tensor)),
            Tone::kBad};
  }
  if (result.verdict == Verdict::kNotChecked) {
    return {"Verdict",
            absl::StrCat("NOT CHECKED: ", Counted(result.unchecked.size(), "op"), " unchecked, ",
                         result.layers.size(), " checked"),
            Tone::kDoubtful};
  }
  return {"Verdict",
          absl::StrCat(result.verdict == Verdict::kIdentical ? "identical" : "within tolerance",
                       ": ", Counted(result.layers.size(), "layer"), " checked on ",
                       Counted(result.samples, result.seeded ? "seeded sample" : "sample")),
          Tone::kGood};
}

void AddVerification(const Verification& result, Summary& summary) {
  summary.rows.push_back(VerdictRow(result));
  if (summary.rows.back().tone != Tone::kGood) return;
  if (result.written_vs_simulation_db && result.simulation_vs_float_db) {
    summary.Add(
        "",
        absl::StrCat("output against simulation: ", DecibelText(*result.written_vs_simulation_db),
                     "; simulation against float: ", DecibelText(*result.simulation_vs_float_db)));
  }
  if (result.float_fallbacks.size() > 0) {
    summary.Add(
        "", absl::StrCat("checked in float, not in integers: ", TallyOps(result.float_fallbacks)));
  }
}

std::string TitleOf(const Conversion& conversion) {
  const ConvertOptions& options = conversion.options;
  if (!conversion.opset) return absl::StrCat("Did not write ", options.output);
  std::string files = options.output;
  if (!conversion.data_file.empty()) absl::StrAppend(&files, " with ", conversion.data_file);
  if (conversion.encodings_version) {
    absl::StrAppend(&files, " and ", options.output_encodings(), " (version ",
                    NameOf(*conversion.encodings_version), ")");
  }
  return absl::StrCat("Wrote ", files, " for ", conversion.profile.name, ", at opset ",
                      *conversion.opset);
}

void Conclude(const Conversion& conversion, Summary& summary) {
  if (!conversion.written()) {
    summary.verdict = absl::StrCat("Refused: ", conversion.diagnostics.front().cause);
    summary.tone = Tone::kBad;
    return;
  }
  const Summary::Row verdict = VerdictRow(conversion.verification);
  const auto warnings =
      std::ranges::count(conversion.diagnostics, Severity::kWarning,
                         [&](const Diagnostic& found) { return conversion.SeverityOf(found); });
  summary.verdict =
      absl::StrCat("Converted, ", verdict.text,
                   warnings == 0 ? "" : absl::StrCat("; ", Counted(warnings, "warning")));
  summary.tone = warnings == 0 ? verdict.tone : Tone::kDoubtful;
}

}  // namespace

std::string DecibelText(double ratio) {
  return ratio == Interval::kInfinity ? "equal" : absl::StrFormat("%.1f dB", ratio);
}

Summary Summarize(const Conversion& conversion) {
  Summary summary{TitleOf(conversion)};
  AddEdits(conversion.journal, summary);
  AddIdleFlags(conversion, summary);
  AddPlugins(conversion, summary);
  for (const RuleAccount& account : conversion.explained_rules)
    AddAccount(account, conversion.profile, summary);
  if (conversion.widening) AddWidening(*conversion.widening, summary);
  summary.Add("Ledger", LedgerText(conversion.ledger));
  summary.Add("In float", FloatText(conversion),
              conversion.non_integer.empty() ? Tone::kPlain : Tone::kDoubtful);
  AddPorts(conversion.ports, summary);
  AddVerification(conversion.verification, summary);
  if (conversion.written() && conversion.encodings_version && conversion.next_commands.empty()) {
    summary.Add("Next",
                "no command is known that gives an overrides file to this target or front end");
  }
  Conclude(conversion, summary);
  return summary;
}

}  // namespace qconv
