#ifndef QCONV_VERIFY_RUINED_WEIGHTS_H_
#define QCONV_VERIFY_RUINED_WEIGHTS_H_

#include "converter/base/diagnostic.h"
#include "converter/base/status.h"
#include "converter/base/thread_pool.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"

namespace qconv {

// Sound 4-bit weights keep about 15 dB, and sound models more than this at their outputs.
inline constexpr double kRuinedBelowDecibels = 6;

// The constants that their own grids ruin, as a misread sign or axis does. It needs no samples.
absl::StatusOr<Diagnostics> FindRuinedWeights(const Graph& graph, const OpRegistry& ops,
                                              ThreadPool& pool);

}  // namespace qconv

#endif  // QCONV_VERIFY_RUINED_WEIGHTS_H_
