#include "converter/driver/commands/explain.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converter/base/embedded.h"
#include "converter/base/nearest_name.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

// Each starts with a heading such as "### `bias-scale`", and ends at the next heading.
std::vector<Explanation> ManualEntries() {
  std::vector<Explanation> entries;
  bool inside = false;
  for (std::string_view line : absl::StrSplit(EmbeddedText("docs/diagnostics.md"), '\n')) {
    if (line.starts_with('#')) {
      inside = absl::ConsumePrefix(&line, "### `") && absl::ConsumeSuffix(&line, "`");
      if (inside) entries.push_back({std::string(line)});
    } else if (inside) {
      absl::StrAppend(&entries.back().text, line, "\n");
    }
  }
  for (Explanation& entry : entries) absl::StripAsciiWhitespace(&entry.text);
  return entries;
}

// As a word may be pasted from a message or a report.
std::string Normalised(std::string_view word) {
  return absl::StrReplaceAll(
      absl::AsciiStrToLower(word),
      {{"[", ""}, {"]", ""}, {"(", ""}, {")", ""}, {":", ""}, {"_", "-"}, {" ", "-"}});
}

// Rows such as "| `hole`, `gap` | A tensor without a grid |".
void AddTableRows(std::string_view page, std::string_view prefix, std::vector<Explanation>& all) {
  for (const std::string_view line : absl::StrSplit(page, '\n')) {
    const std::vector<std::string_view> cells = absl::StrSplit(line, '|');
    if (!line.starts_with("| `") || cells.size() < 3) continue;
    const std::vector<std::string_view> parts = absl::StrSplit(cells[1], '`');
    for (size_t i = 1; i < parts.size(); i += 2) {
      all.push_back(
          {Normalised(parts[i]), absl::StrCat(prefix, absl::StripAsciiWhitespace(cells[2]), ".")});
    }
  }
}

absl::Status AddTargets(const Catalog& catalog, std::vector<Explanation>& all) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Profile> targets, catalog.All());
  std::map<std::pair<std::string, std::string>, std::set<std::string>> holders;  // of each fact
  for (const Profile& target : targets) {
    all.push_back({target.name, absl::StrCat("A target: ", target.about, ".")});
    for (const std::string& frontend :
         target.frontends.empty() ? std::vector<std::string>{""} : target.frontends) {
      ABSL_ASSIGN_OR_RETURN(const Profile profile,
                            catalog.Load({.name = target.name, .frontend = frontend}));
      for (const Fact& fact : profile.facts) {
        const std::string ops =
            fact.ops.empty() ? "" : absl::StrCat("\nOps: ", absl::StrJoin(fact.ops, ", "), ".");
        holders[{fact.id, absl::StrCat(fact.says, ops, "\nIt is ", NameOf(fact.evidence), ": ",
                                       fact.source, ".")}]
            .insert(target.name);
      }
    }
  }
  for (const auto& [fact, names] : holders) {
    all.push_back(
        {fact.first, absl::StrCat("A fact of ", absl::StrJoin(names, ", "), ": ", fact.second)});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Explanation>> OtherWords(const Toolkit& toolkit) {
  std::vector<Explanation> all;
  AddTableRows(EmbeddedText("docs/terms.md"), "", all);
  const std::string_view passes = EmbeddedText("docs/passes.md");
  AddTableRows(passes.substr(passes.find("## Declines")), "Why a rewrite was not made: ", all);
  ABSL_RETURN_IF_ERROR(AddTargets(toolkit.targets, all));
  for (const Pass& pass : toolkit.passes.passes()) {
    all.push_back({pass.name, absl::StrCat("A pass: ", pass.about, ".")});
    all.push_back({std::string(NameOf(pass.stage)),
                   "A stage of the passes. `qconv passes` lists those in it."});
  }
  for (const Rule& rule : toolkit.rules)
    all.push_back({rule.name, absl::StrCat("A rule, applied because ", rule.why, ".")});
  return all;
}

}  // namespace

absl::StatusOr<std::vector<Explanation>> ExplainWord(std::string_view word,
                                                     const Toolkit& toolkit) {
  std::vector<Explanation> entries = ManualEntries();
  if (word.empty()) return entries;
  const std::string wanted = Normalised(word);
  // A fact or a cause that is named like a diagnostic is what that diagnostic reports.
  if (const auto entry = std::ranges::find(entries, wanted, &Explanation::code);
      entry != entries.end())
    return std::vector{*entry};

  ABSL_ASSIGN_OR_RETURN(const std::vector<Explanation> others, OtherWords(toolkit));
  entries.insert(entries.end(), others.begin(), others.end());
  std::vector<std::string_view> known;
  std::vector<std::string_view> meanings;
  for (const Explanation& entry : entries) {
    known.emplace_back(entry.code);
    if (Normalised(entry.code) == wanted && !absl::c_linear_search(meanings, entry.text))
      meanings.emplace_back(entry.text);
  }
  if (!meanings.empty()) return std::vector<Explanation>{{wanted, absl::StrJoin(meanings, "\n\n")}};
  return BadInput("there is no code, term, fact, pass or rule ", Quoted(word),
                  NearestNameHint(wanted, known), "; `qconv explain` lists the codes");
}

}  // namespace qconv
