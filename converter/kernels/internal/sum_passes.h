#ifndef QCONV_KERNELS_INTERNAL_SUM_PASSES_H_
#define QCONV_KERNELS_INTERNAL_SUM_PASSES_H_

#include <cstdint>
#include <vector>

#include "converter/kernels/internal/gemm.h"

namespace qconv {

// As much of a sum as is sure to fit 32 bits: some steps, with one plane of digits.
struct SumPass {
  int plane;
  int64_t first_step;
  std::vector<DepthStretch> stretches;
};

std::vector<SumPass> PassesOf(const RowLayout& rows, int64_t steps, const Factoring& factoring);

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_SUM_PASSES_H_
