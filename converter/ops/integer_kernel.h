#ifndef QCONV_OPS_INTEGER_KERNEL_H_
#define QCONV_OPS_INTEGER_KERNEL_H_

#include "converter/ops/registry.h"

namespace qconv {

// The node's integer kernel: the op's own, or one that follows from its traits.
// `Unsupported` means that the node must fall back to float, and says why.
absl::StatusOr<IntegerKernel> PrepareIntegerKernel(const OpRegistry& ops, const Graph& graph,
                                                   NodeId id, Ties ties);

}  // namespace qconv

#endif  // QCONV_OPS_INTEGER_KERNEL_H_
