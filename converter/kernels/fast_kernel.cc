#include "converter/kernels/fast_kernel.h"

#include <algorithm>
#include <array>

#include "converter/kernels/internal/kernels.h"

namespace qconv {

absl::StatusOr<FastKernel> PrepareFastKernel(const KernelRequest& request) {
  const auto has_grid = [&](ValueId id) { return request.graph.value(id).encoding() != nullptr; };
  if (!std::ranges::all_of(request.node.outputs, has_grid)) return Declined();
  // The first that takes the node runs it, so the more general ones come last.
  constexpr std::array kKernels = {PrepareDepthwise, PrepareWinograd, PrepareConvolution,
                                   PrepareMatMul,    PrepareBinary,   PreparePool,
                                   PrepareReduction, PrepareNorm,     PrepareSoftmax,
                                   PrepareTable,     PrepareMove};
  for (const auto prepare : kKernels) {
    absl::StatusOr<FastKernel> kernel = prepare(request);
    if (!absl::IsUnimplemented(kernel.status())) return kernel;
  }
  return Declined();
}

}  // namespace qconv
