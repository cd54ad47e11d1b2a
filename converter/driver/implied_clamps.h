#ifndef QCONV_DRIVER_IMPLIED_CLAMPS_H_
#define QCONV_DRIVER_IMPLIED_CLAMPS_H_

#include "converter/base/diagnostic.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"

namespace qconv {

// A QDQ model lets grids stand for its Relus, so without them it is not the float model. This puts
// a clamp back at each of the model's own grids, or with `at_any_grid` at each grid, that starts at
// zero and cuts numbers off there. It is a guess, and the result says so.
Diagnostics GuessFloatClamps(Graph& graph, const OpRegistry& ops, bool at_any_grid = false);

}  // namespace qconv

#endif  // QCONV_DRIVER_IMPLIED_CLAMPS_H_
