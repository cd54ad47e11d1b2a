#include "converter/rewrite/pass_manager.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/ir/structure.h"

namespace qconv {
namespace {

constexpr int kMostRounds = 32;

bool HasError(const Diagnostics& diagnostics) {
  return std::ranges::any_of(diagnostics, [](const Diagnostic& diagnostic) {
    return SeverityOf(diagnostic.code, /*strict=*/false) == Severity::kError;
  });
}

}  // namespace

PassManager PassManager::Only(const std::vector<std::string_view>& names) const {
  PassManager chosen = *this;
  std::erase_if(chosen.passes_,
                [&](const Pass& pass) { return !absl::c_linear_search(names, pass.name); });
  return chosen;
}

absl::Status PassManager::Run(Graph& graph, const OpRegistry& ops, const Profile& profile,
                              Journal& journal, PassOptions options) const {
  std::map<Stage, std::vector<const Pass*>> by_stage;
  for (const Pass& pass : passes_) {
    if (!pass.integer_only || !profile.runs_float()) by_stage[pass.stage].push_back(&pass);
  }
  Rewriter rewriter(graph, ops, profile, journal, std::move(options));
  std::vector<const Pass*> loop;
  for (const auto& [stage, passes] : by_stage) {
    loop.insert(loop.end(), passes.begin(), passes.end());
    if (stage == Stage::kPropagate && by_stage.contains(Stage::kLegalise)) continue;
    ABSL_RETURN_IF_ERROR(RunUntilQuiet(std::exchange(loop, {}), rewriter));
    if (HasError(journal.diagnostics)) break;
  }
  // A pass that runs in several stages declines in each.
  std::set<Decline> seen;
  std::erase_if(journal.declines,
                [&](const Decline& decline) { return !seen.insert(decline).second; });
  return absl::OkStatus();
}

absl::Status PassManager::RunUntilQuiet(const std::vector<const Pass*>& passes,
                                        Rewriter& rewriter) {
  Journal& journal = rewriter.journal_;
  const size_t earlier_declines = journal.declines.size();
  std::set<std::string> firing;
  for (int round = 0; round < kMostRounds; ++round) {
    // Only the quiet round's declines stand: any before it may have been overtaken.
    journal.declines.resize(earlier_declines);
    firing.clear();
    for (const Pass* pass : passes) {
      const size_t earlier_edits = journal.edits.size();
      rewriter.NamePass(pass->name);
      const absl::Status status = pass->run(rewriter);
      if (!status.ok()) {
        return absl::IsInternal(status) ? Within(absl::StrCat("pass ", pass->name), status)
                                        : status;
      }
      if (journal.edits.size() == earlier_edits) continue;
      const std::string& rule = journal.edits.back().rule;
      firing.insert(rule.empty() ? pass->name : absl::StrCat(pass->name, " (", rule, ")"));
      if (const absl::Status structure = CheckStructure(rewriter.graph()); !structure.ok()) {
        return Bug("pass ", pass->name, " broke the graph: ", structure.message());
      }
    }
    if (firing.empty()) return absl::OkStatus();
  }
  return Bug("still editing after ", kMostRounds, " rounds: ", absl::StrJoin(firing, ", "));
}

}  // namespace qconv
