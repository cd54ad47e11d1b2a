#ifndef QCONV_DRIVER_SECOND_THOUGHTS_H_
#define QCONV_DRIVER_SECOND_THOUGHTS_H_

#include "converter/driver/rewritten.h"
#include "converter/rewrite/cautions.h"
#include "converter/verify/verification.h"

namespace qconv {

// The passes see only the graph. Whether a grid of their choice is fine enough, and whether what
// they assumed is true, shows only in a run. So a conversion that a run faults is tried again.

// Each try makes at least one more choice safe, and most need no second.
inline constexpr int kMostTries = 6;

// Adds what the run has shown: first more bits, and where those are not enough, no grid. Returns
// whether there is anything new to try.
bool Heed(const Verification& run, Cautions& cautions);

// What a conversion with default flags would write, for a command that writes and verifies nothing.
absl::StatusOr<Rewritten> RewriteAsConversion(const QuantizedModel& input, const Profile& profile,
                                              const Toolkit& toolkit, int threads);

}  // namespace qconv

#endif  // QCONV_DRIVER_SECOND_THOUGHTS_H_
