#ifndef QCONV_DRIVER_REWRITTEN_H_
#define QCONV_DRIVER_REWRITTEN_H_

#include <vector>

#include "converter/driver/load.h"
#include "converter/driver/toolkit.h"

namespace qconv {

// A model after the passes, in memory.
struct Rewritten {
  Model model;
  Journal journal;  // of the config, and then of the passes
  std::vector<LedgerRow> ledger;
};

absl::StatusOr<Rewritten> Rewrite(const QuantizedModel& input, const Profile& profile,
                                  const Toolkit& toolkit, PassOptions options = {});

}  // namespace qconv

#endif  // QCONV_DRIVER_REWRITTEN_H_
