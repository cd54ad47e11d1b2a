#include "converter/kernels/internal/sum_passes.h"

#include <algorithm>

namespace qconv {

std::vector<SumPass> PassesOf(const RowLayout& rows, int64_t steps, const Factoring& factoring) {
  const int64_t run_steps = steps / std::ssize(rows.runs);
  const int64_t pass_steps = CeilDiv(steps, CeilDiv(steps, factoring.safe_steps));
  std::vector<SumPass> passes;
  for (int plane = 0; plane < factoring.planes; ++plane) {
    for (int64_t step = 0; step < steps;) {
      if (step % pass_steps == 0) passes.push_back({plane, step});
      const int64_t count = std::min(run_steps - step % run_steps, pass_steps - step % pass_steps);
      const int64_t begin =
          rows.runs[step / run_steps] * FactorBytes(factoring.form) + step % run_steps * kLaneBytes;
      passes.back().stretches.push_back({begin, begin + count * kLaneBytes});
      step += count;
    }
  }
  return passes;
}

}  // namespace qconv
