#ifndef QCONV_BIND_LIFT_H_
#define QCONV_BIND_LIFT_H_

#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"
#include "converter/rewrite/ledger.h"

namespace qconv {

// Turns the main graph's Q/DQ nodes into states on values, and adds an entry for each grid.
// A second grid for one tensor becomes a Requantize. A Q or DQ stays as an ordinary op if its
// parameters are computed at run time, or if its codes are an input, an output or an operand.
//
// If the graph was written from another, the Q and DQ nodes that were ops there stay ops.
absl::Status LiftQdq(const OpRegistry& ops, Graph& graph, std::vector<InputEntry>& entries,
                     const Graph* written_from = nullptr);

}  // namespace qconv

#endif  // QCONV_BIND_LIFT_H_
