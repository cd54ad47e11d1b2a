#ifndef QCONV_DRIVER_INSPECTOR_H_
#define QCONV_DRIVER_INSPECTOR_H_

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "converter/match/probe.h"
#include "converter/toolkit/toolkit.h"

namespace qconv {

// The flags with which an author looks into the pipeline.
struct Inspection {
  std::vector<std::string> disabled;     // passes and rules
  std::vector<std::string> print_after;  // passes, or "all"
  std::vector<std::string> explained;    // rules
  std::optional<int64_t> most_edits;
};

// Carries out an inspection of one run of the passes.
class Inspector {
 public:
  Inspector(const Inspection& wanted, const Toolkit& toolkit)
      : wanted_(wanted), toolkit_(toolkit) {}

  absl::Status CheckNames() const;

  // The options then refer to this inspector. `earlier_edits` are in the journal before the
  // passes'.
  absl::StatusOr<PassOptions> Watching(PassOptions options, const Profile& profile,
                                       int64_t earlier_edits);

  // After the run. Says what was left out, and what was never reached.
  Diagnostics Conclude() const;
  std::vector<RuleAccount> Accounts(const Graph& final, const Journal& journal) const;

 private:
  void PrintAfter(const Rewriter& rewriter, int64_t edits_made);

  const Inspection& wanted_;
  const Toolkit& toolkit_;
  std::vector<RuleProbe> probes_;
  std::set<std::string> printed_;
  int64_t edits_ = 0;
};

}  // namespace qconv

#endif  // QCONV_DRIVER_INSPECTOR_H_
