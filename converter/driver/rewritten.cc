#include "converter/driver/rewritten.h"

#include <utility>

namespace qconv {

absl::StatusOr<Rewritten> Rewrite(const QuantizedModel& input, const Profile& profile,
                                  const Toolkit& toolkit, PassOptions options) {
  Rewritten result{input.model};
  Journal& journal = result.journal;
  ABSL_RETURN_IF_ERROR(
      toolkit.passes.Run(result.model.graph, toolkit.ops, profile, journal, std::move(options)));
  journal.edits.insert(journal.edits.begin(), input.config_edits.edits.begin(),
                       input.config_edits.edits.end());
  ABSL_ASSIGN_OR_RETURN(result.ledger, BuildLedger(input.entries, journal, result.model.graph));
  return result;
}

}  // namespace qconv
