#ifndef QCONV_DRIVER_REWRITTEN_H_
#define QCONV_DRIVER_REWRITTEN_H_

#include <string_view>
#include <vector>

#include "converter/driver/load.h"
#include "converter/target/catalog.h"
#include "converter/toolkit/toolkit.h"

namespace qconv {

inline constexpr std::string_view kMasksPass = "repair-masks";

// A model after the passes, in memory.
struct Rewritten {
  Model model;
  Journal journal;  // of the config, and then of the passes
  std::vector<LedgerRow> ledger;
};

absl::StatusOr<Rewritten> Rewrite(const QuantizedModel& input, const Profile& profile,
                                  const Toolkit& toolkit, PassOptions options = {});

// The config is part of the input, so its edits have nothing to prove.
Journal EditsOfPasses(Journal journal, const QuantizedModel& input);

// For a command that converts in memory, and does not verify.
Diagnostics UnverifiedPluginEdits(const Journal& journal);

// Whether Rewrite failed through a plugin, which says nothing of the model.
inline bool IsPluginFailure(const absl::Status& status, const Toolkit& toolkit) {
  return !toolkit.extensions.empty() && absl::IsInvalidArgument(status);
}

// The graph after only those rewrites that the target's importer does by itself.
absl::StatusOr<Graph> AsImported(const Model& model, const InputFiles& files,
                                 const TargetChoice& target, Profile profile,
                                 const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_REWRITTEN_H_
