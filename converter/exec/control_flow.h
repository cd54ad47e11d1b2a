#ifndef QCONV_EXEC_CONTROL_FLOW_H_
#define QCONV_EXEC_CONTROL_FLOW_H_

#include "converter/ops/registry.h"

namespace qconv {

inline bool IsControlFlow(const Node& node) {
  return node.Is("If") || node.Is("Loop") || node.Is("Scan");
}

// The call's inputs end with the node's captures. Bodies run in float. `trips_left` is that of
// RunOptions, and null outside any body.
absl::StatusOr<Tensors> RunControlFlow(const OpCall& call, const OpRegistry& ops,
                                       int64_t* trips_left);

}  // namespace qconv

#endif  // QCONV_EXEC_CONTROL_FLOW_H_
