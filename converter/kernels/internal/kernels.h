#ifndef QCONV_KERNELS_INTERNAL_KERNELS_H_
#define QCONV_KERNELS_INTERNAL_KERNELS_H_

#include <utility>
#include <vector>

#include "converter/kernels/fast_kernel.h"

namespace qconv {

// Each is defined in the file of its name.
absl::StatusOr<FastKernel> PrepareBinary(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareConvolution(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareDepthwise(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareMatMul(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareMove(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareNorm(const KernelRequest& request);
absl::StatusOr<FastKernel> PreparePool(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareReduction(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareSoftmax(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareTable(const KernelRequest& request);
absl::StatusOr<FastKernel> PrepareWinograd(const KernelRequest& request);

inline absl::Status Declined() { return Unsupported("no fast kernel takes it"); }

inline std::vector<Codes> One(Codes codes) {
  std::vector<Codes> results;
  results.push_back(std::move(codes));
  return results;
}

// A node's grids as its fast kernel sees them.
inline Encoding InputGrid(const KernelRequest& request, size_t index = 0) {
  return request.input_grid(index).WithSign(false);
}

struct OutputGrid {
  OutputGrid(const Encoding& grid, Ties ties)
      : requantize(grid.WithSign(false), ties), scale(grid.scale()), wide(Codes::AreWide(grid)) {}
  explicit OutputGrid(const KernelRequest& request)
      : OutputGrid(request.output_grid(), request.ties) {}

  Requantizer requantize;
  double scale;
  bool wide;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_KERNELS_H_
