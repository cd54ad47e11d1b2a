#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "converter/numerics/row_statistics.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"
#include "converter/ops/rows.h"

namespace qconv {
namespace {

template <void (*kTransform)(std::span<double>)>
absl::StatusOr<Tensors> EvalRows(const OpCall& call) {
  return Only(AlongAxis(call[0], call.node.Int("axis"), kTransform));
}

void LogSoftmax(std::span<double> row) {
  const double largest = Largest(row);
  double total = 0;
  for (double& x : row) total += std::exp(x -= largest);
  const double log_total = std::log(total);
  for (double& x : row) x -= log_total;
}

void Softmax(std::span<double> row) {
  const double largest = Largest(row);
  double total = 0;
  for (double& x : row) total += x = std::exp(x - largest);
  for (double& x : row) x /= total;
}

void Hardmax(std::span<double> row) {
  const auto best = std::ranges::max_element(row);
  std::ranges::fill(row, 0);
  if (best != row.end()) *best = 1;
}

// Only a code's distance from the largest of its row matters, and that is an integer.
absl::StatusOr<IntegerKernel> PrepareSoftmax(const KernelRequest& request) {
  const double step = request.input_grid().scale();
  const double out = request.output_grid().scale();
  const auto in_steps = [step, out, power = Exponentials(step),
                         logarithm = request.node.Is("LogSoftmax")](std::span<double> row) {
    const double largest = Largest(row);
    absl::int128 sum = 0;
    for (const double code : row) sum += power(static_cast<int64_t>(largest - code));
    const auto total = static_cast<double>(sum);
    const double log_total = std::log(total / Exponentials::kOne);
    const double share = 1 / (total * out);
    for (double& code : row) {
      code = logarithm ? ((code - largest) * step - log_total) / out
                       : static_cast<double>(power(static_cast<int64_t>(largest - code))) * share;
    }
  };
  return [in_steps, requantize = Requantizer(request.output_grid(), request.ties)](
             const OpCall& call) -> absl::StatusOr<Tensors> {
    ABSL_ASSIGN_OR_RETURN(const Tensor steps, AlongAxis(call[0].Cast(DType::kFloat64),
                                                        call.node.Int("axis"), in_steps));
    return Tensors{requantize(steps, 1)};
  };
}

}  // namespace

std::vector<OpDef> SoftmaxOps() {
  return {
      {.op = "Hardmax", .eval = EvalRows<Hardmax>},
      {.op = "LogSoftmax", .eval = EvalRows<LogSoftmax>, .prepare = PrepareSoftmax},
      {.op = "Softmax",
       .eval = EvalRows<Softmax>,
       .range = [](const Node&, std::span<const Interval>) { return Interval{0, 1}; },
       .prepare = PrepareSoftmax},
  };
}

}  // namespace qconv
