#include "converter/cli/console.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

constexpr int kMostOfAKind = 3;
constexpr int kMostKindsOfEdit = 10;

void Line(std::ostream& out, std::string_view text) { out << Printable(text) << '\n'; }

void Row(std::ostream& out, std::string_view label, std::string_view text) {
  Line(out, absl::StrFormat("%-10s%s", label, text));
}

// "3 Conv, 1 Erf"
template <typename Range, typename Function>
std::string Tally(const Range& items, Function name_of) {
  ByTensor<int> counts;
  for (const auto& item : items) ++counts[std::string(name_of(item))];
  return absl::StrJoin(counts, ", ", [](std::string* text, const auto& row) {
    absl::StrAppend(text, row.second, " ", row.first);
  });
}

std::string Fallbacks(const ByTensor<OpNote>& notes) {
  return Tally(notes, [](const auto& row) { return row.second.op; });
}

void PrintEdits(const Journal& journal, std::ostream& out) {
  std::map<std::pair<std::string, EditClass>, int> counts;
  for (const EditRecord& edit : journal.edits) ++counts[{edit.reason, edit.edit_class}];
  std::vector<std::pair<std::pair<std::string, EditClass>, int>> kinds(counts.begin(),
                                                                       counts.end());
  // What can change a result comes first.
  std::ranges::stable_sort(kinds, std::greater<>(), [](const auto& kind) {
    return std::pair(kind.first.second, kind.second);
  });
  Row(out, "Changes", journal.edits.empty() ? "none" : Counted(std::ssize(journal.edits), "edit"));
  for (const auto& [kind, count] : kinds | std::views::take(kMostKindsOfEdit)) {
    Line(out, absl::StrFormat("%7d   %-8s %s", count, NameOf(kind.second), kind.first));
  }
  if (const auto rest = std::ssize(kinds) - kMostKindsOfEdit; rest > 0) {
    Row(out, "", absl::StrCat("and ", Counted(rest, "more kind"), "; see --report"));
  }
  if (journal.declines.empty()) return;
  Row(out, "Declined", absl::StrCat(Tally(journal.declines, [](const Decline& decline) {
        return absl::StrCat(decline.pass, " (", decline.code, ")");
      })));
}

void PrintIdleFlags(const Conversion& conversion, std::ostream& out) {
  const auto is_idle = [&](std::string_view pass) {
    return std::ranges::count(conversion.journal.edits, pass, &EditRecord::pass) == 0;
  };
  if (conversion.options.repair_masks && is_idle("repair-masks"))
    Row(out, "", "--repair masks found no mask that it could repair");
  if (!conversion.options.calibration.empty() && is_idle("calibrate-holes"))
    Row(out, "", "--calibrate found no hole that it could measure");
}

std::string LedgerText(const std::vector<LedgerRow>& ledger) {
  std::vector<std::string> parts;
  parts.reserve(kFates.size());
  for (const Fate fate : kFates) {
    parts.push_back(
        absl::StrCat(std::ranges::count(ledger, fate, &LedgerRow::fate), " ", NameOf(fate)));
  }
  return absl::StrCat(Counted(std::ssize(ledger), "entry", "entries"), ": ",
                      absl::StrJoin(parts, ", "));
}

std::string FloatText(const Conversion& conversion) {
  if (conversion.non_integer.empty()) {
    return absl::StrCat("nothing: every op runs in integers on ", conversion.profile.name);
  }
  return absl::StrCat(Tally(conversion.non_integer,
                            [](const NonIntegerOp& op) {
                              return op.execution == Execution::kMiscomputed
                                         ? absl::StrCat(op.op, " (integer, but may be wrong)")
                                         : op.op;
                            }),
                      "; first ", Quoted(conversion.non_integer[0].tensor));
}

std::string DecibelText(double ratio) {
  return ratio == Interval::kInfinity ? "equal" : absl::StrFormat("%.1f dB", ratio);
}

void PrintVerdict(const Verification& result, std::ostream& out) {
  if (result.verdict == Verdict::kDiffers) {
    return Row(out, "Verdict",
               absl::StrCat("DIFFERS, first at ", Quoted(result.failures[0].tensor)));
  }
  if (result.verdict == Verdict::kNotChecked) {
    return Row(out, "Verdict",
               absl::StrCat("NOT CHECKED: ", Counted(result.unchecked.size(), "op"), " unchecked, ",
                            result.layers.size(), " checked"));
  }
  Row(out, "Verdict",
      absl::StrCat(result.verdict == Verdict::kIdentical ? "identical" : "within tolerance", ": ",
                   Counted(result.layers.size(), "layer"), " checked on ",
                   Counted(result.samples, result.seeded ? "seeded sample" : "sample")));
  if (result.written_vs_simulation_db && result.simulation_vs_float_db) {
    Row(out, "",
        absl::StrCat("output against simulation: ", DecibelText(*result.written_vs_simulation_db),
                     "; simulation against float: ", DecibelText(*result.simulation_vs_float_db)));
  }
  if (result.float_fallbacks.size() > 0) {
    Row(out, "",
        absl::StrCat("checked in float, not in integers: ", Fallbacks(result.float_fallbacks)));
  }
}

}  // namespace

void PrintSummary(const Conversion& conversion, std::ostream& out) {
  const ConvertOptions& options = conversion.options;
  Line(out, conversion.written()
                ? absl::StrCat("Wrote ", options.output,
                               conversion.encodings_version
                                   ? absl::StrCat(" and ", options.output_encodings(), " (version ",
                                                  NameOf(*conversion.encodings_version), ")")
                                   : "",
                               " for ", conversion.profile.name, ", at opset ", *conversion.opset)
                : absl::StrCat("Did not write ", options.output));
  Line(out, "");
  PrintEdits(conversion.journal, out);
  PrintIdleFlags(conversion, out);
  Row(out, "Ledger", LedgerText(conversion.ledger));
  Row(out, "In float", FloatText(conversion));
  PrintVerdict(conversion.verification, out);
  if (conversion.written() && conversion.encodings_version && conversion.next_commands.empty()) {
    Row(out, "Next",
        "no command is known that gives an overrides file to this target or front end");
  }
  for (const Toolchain& toolchain : conversion.next_commands) {
    const Profile& profile = conversion.profile;
    if (toolchain.name != profile.frontend &&
        absl::c_linear_search(profile.frontends, toolchain.name))
      continue;
    Line(out, "");
    Line(out, absl::StrCat("Next, with ", toolchain.name, ":"));
    for (const std::string& command : toolchain.commands) Line(out, absl::StrCat("  ", command));
  }
}

void PrintSummary(const RunModelOptions& options, const RunSummary& summary, std::ostream& out) {
  Line(out, absl::StrCat("Wrote ", options.outputs, ": ", Counted(summary.samples, "sample"),
                         summary.converted ? ", after converting the model in memory" : ""));
  std::vector<double> seconds = summary.seconds;
  std::ranges::sort(seconds);
  Row(out, "Time",
      absl::StrFormat(
          "%.3f ms a sample, %s",
          1000 * seconds[(seconds.size() - 1) / 2] / static_cast<double>(summary.samples),
          options.repeat == 1 ? "preparing the weights included"
                              : absl::StrCat("the median of ", options.repeat, " runs")));
  if (options.mode == Mode::kInteger) {
    const ByTensor<OpNote>& fallbacks = summary.float_fallbacks;
    Row(out, "In float",
        fallbacks.size() == 0
            ? "nothing"
            : absl::StrCat(Fallbacks(fallbacks), "; first ", Quoted(fallbacks.begin()->first),
                           ", as ", fallbacks.begin()->second.reason));
  }
  if (!summary.ignored_arrays.empty()) {
    Row(out, "Ignored",
        absl::StrCat("arrays that are not inputs: ", absl::StrJoin(summary.ignored_arrays, ", ")));
  }
}

void PrintTargets(const std::vector<Profile>& profiles, std::ostream& out) {
  for (const Profile& profile : profiles) {
    Row(out, profile.name,
        absl::StrCat(profile.about, profile.name == kDefaultTarget ? " (the default)" : ""));
    if (!profile.socs.empty()) {
      Row(out, "",
          absl::StrCat("--soc ", absl::StrJoin(profile.socs, "|"), "  --frontend ",
                       absl::StrJoin(profile.frontends, "|")));
    }
  }
}

void PrintDiagnostics(const Diagnostics& diagnostics, bool strict, const std::string& model,
                      std::ostream& out) {
  std::map<std::pair<Severity, Code>, std::vector<const Diagnostic*>> kinds;
  for (const Diagnostic& found : diagnostics) {
    kinds[{SeverityOf(found.code, strict), found.code}].push_back(&found);
  }
  for (const auto& [kind, all] : kinds) {
    const auto [severity, code] = kind;
    const std::string label = absl::StrCat(NameOf(severity), " [", NameOf(code),
                                           "]: ", severity == Severity::kError ? model + ": " : "");
    const size_t shown = std::min<size_t>(all.size(), kMostOfAKind);
    for (size_t i = 0; i < shown; ++i) {
      const Diagnostic& found = *all[i];
      Line(out, absl::StrCat(label, found.tensor.empty() ? "" : Quoted(found.tensor) + ": ",
                             found.cause));
      if (i + 1 == shown || all[i + 1]->remedy != found.remedy) {
        Line(out, absl::StrCat("  remedy: ", found.remedy));
      }
    }
    if (all.size() > shown) {
      Line(out, absl::StrCat("  and ", all.size() - shown, " more of this kind; see --report"));
    }
  }
}

}  // namespace qconv
