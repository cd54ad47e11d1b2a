#include "converter/analysis/starvation.h"
#include "passes/builtin.h"

namespace qconv {
namespace {

// With fewer codes, a branch keeps under three bits, and the model is refused.
constexpr int64_t kFewestCodes = 8;

}  // namespace

absl::Status ReportStarvedBranches(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  for (const StarvedBranch& branch : StarvedBranches(graph, rewriter.ops())) {
    rewriter.Report({Code::kStarvedBranch, graph.NameOf(branch.concat), branch.description,
                     kRemedyForStarvation,
                     branch.codes < kFewestCodes ? Severity::kError : Severity::kWarning});
  }
  return absl::OkStatus();
}

}  // namespace qconv
