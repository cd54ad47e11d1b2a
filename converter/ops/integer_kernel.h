#ifndef QCONV_OPS_INTEGER_KERNEL_H_
#define QCONV_OPS_INTEGER_KERNEL_H_

#include "converter/ops/registry.h"

namespace qconv {

// From either function, `Unsupported` means that the node must fall back to float, and says why.

// Checks that the op has an integer form, and that its tensors have the grids that this takes.
absl::StatusOr<KernelRequest> RequestKernel(const OpRegistry& ops, const Graph& graph, NodeId id,
                                            Ties ties);

// The node's plain integer kernel: the op's own, or one that follows from its traits. These are
// written to be read, and define what the fast kernels must compute.
absl::StatusOr<IntegerKernel> PrepareIntegerKernel(const KernelRequest& request);

}  // namespace qconv

#endif  // QCONV_OPS_INTEGER_KERNEL_H_
