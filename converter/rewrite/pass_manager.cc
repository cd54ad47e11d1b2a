#include "converter/rewrite/pass_manager.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <span>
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
// A rule that matches its own result can double the graph in each round.
constexpr size_t kMostGrowth = 16;
constexpr size_t kSmallGraph = 1000;

// A fault of these edits is a bug in qconv, unless a plugin made some of them.
absl::Status Blame(std::span<const EditRecord> edits, std::string_view fault) {
  if (const std::set<std::string> authors = PluginAuthors(edits); !authors.empty())
    return BadInput(absl::StrJoin(authors, " and "), " ", fault);
  std::set<std::string> passes;
  for (const EditRecord& edit : edits)
    passes.insert(edit.rule.empty() ? edit.pass : absl::StrCat(edit.pass, " (", edit.rule, ")"));
  return Bug("pass ", absl::StrJoin(passes, ", "), " ", fault);
}

absl::Status FailureOf(const Pass& pass, const absl::Status& status) {
  if (status.ok() || absl::IsCancelled(status)) return status;
  if (!pass.plugin.empty())
    return BadInput(AuthorText("pass", pass.name, pass.plugin), " failed: ", status.message());
  return absl::IsInternal(status) ? Within(absl::StrCat("pass ", pass.name), status) : status;
}

}  // namespace

void PassManager::Add(Pass pass) {
  const auto place = std::ranges::upper_bound(passes_, pass.stage, {}, &Pass::stage);
  passes_.insert(place, std::move(pass));
}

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
    if (options.disabled.contains(pass.name) ||
        (pass.is_speedup && !profile.tuning.speedups.contains(pass.name)))
      continue;
    if (!pass.integer_only || !profile.runs_float()) by_stage[pass.stage].push_back(&pass);
  }
  Rewriter rewriter(graph, ops, profile, journal, std::move(options));
  std::vector<const Pass*> loop;
  bool stopped = false;
  for (const auto& [stage, passes] : by_stage) {
    if (stopped && stage != Stage::kCheck) continue;
    loop.insert(loop.end(), passes.begin(), passes.end());
    if (stage == Stage::kPropagate && by_stage.contains(Stage::kLegalise)) continue;
    const absl::Status status = RunUntilQuiet(std::exchange(loop, {}), rewriter);
    if (!status.ok() && !absl::IsCancelled(status)) return status;
    if (!status.ok() && !std::exchange(stopped, true)) {
      rewriter.Report({Code::kPartialPipeline, "",
                       absl::StrCat("the passes were stopped early; ", status.message()),
                       "leave out --stop-after-edit for a model that is to be deployed"});
    }
    if (Policy::Lenient().FirstError(journal.diagnostics) != nullptr) break;
  }
  // A pass that runs in several stages declines in each.
  std::set<Decline> seen;
  std::erase_if(journal.declines,
                [&](const Decline& decline) { return !seen.insert(decline).second; });
  return absl::OkStatus();
}

absl::Status PassManager::RunOnce(const Pass& pass, Rewriter& rewriter) {
  const PassOptions& options = rewriter.options();
  const size_t earlier_edits = rewriter.journal_.edits.size();
  rewriter.NamePass(pass.name, pass.plugin);
  if (options.before_pass) options.before_pass(rewriter);
  absl::Status status = FailureOf(pass, pass.run(rewriter));
  if (!status.ok() && !absl::IsCancelled(status)) return status;

  const auto edits = std::span(rewriter.journal_.edits).subspan(earlier_edits);
  const absl::Status structure =
      edits.empty() ? absl::OkStatus() : CheckStructure(rewriter.graph());
  if (!structure.ok()) return Blame(edits, absl::StrCat("broke the graph: ", structure.message()));
  if (options.after_pass) options.after_pass(rewriter, std::ssize(edits));
  return status;
}

absl::Status PassManager::RunUntilQuiet(const std::vector<const Pass*>& passes,
                                        Rewriter& rewriter) {
  Journal& journal = rewriter.journal_;
  const size_t earlier_declines = journal.declines.size();
  size_t most_nodes = 0;
  for (int round = 1;; ++round) {
    // Only the quiet round's declines stand: any before it may have been overtaken.
    journal.declines.resize(earlier_declines);
    const size_t earlier_edits = journal.edits.size();
    for (const Pass* pass : passes) ABSL_RETURN_IF_ERROR(RunOnce(*pass, rewriter));
    const auto edits = std::span(journal.edits).subspan(earlier_edits);
    if (edits.empty()) return absl::OkStatus();

    const size_t nodes = rewriter.graph().node_capacity();
    if (round == 1) most_nodes = kMostGrowth * nodes + kSmallGraph;
    if (round == kMostRounds || nodes > most_nodes) {
      return Blame(edits, absl::StrCat("is still editing after ", round,
                                       " rounds; a rewrite must leave its own result alone"));
    }
  }
}

}  // namespace qconv
