#include "passes/support/coarse_steps.h"

#include "absl/strings/str_format.h"

namespace qconv {
namespace {

// With fewer steps in an output's range, one step of error leaves under 40 dB.
constexpr int kFewestSteps = 320;

}  // namespace

void ReportCoarseSteps(Rewriter& rewriter, const Site& site, const Encoding& imposed,
                       const Fact& fact) {
  const Interval own = site.OutputGrid()->range();
  if (own.hi - own.lo >= kFewestSteps * imposed.scale()) return;
  rewriter.Report(
      {Code::kInexactOnTarget, site.Output().name,
       absl::StrFormat("this %s runs in steps of %.2g, and its range is only %.2g wide (%s)",
                       site.node.op, imposed.scale(), own.hi - own.lo, fact.id),
       "check that the tensor is meant to be so small; if so, keep the op in float16"});
}

}  // namespace qconv
