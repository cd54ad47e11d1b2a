#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "converter/ops/axes.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"
#include "converter/ops/rows.h"

namespace qconv {
namespace {

using Row = std::span<const double>;
using Reducer = std::function<double(Row)>;

Tensor Reduce(const OpCall& call, const std::vector<int64_t>& axes, DType dtype,
              const Reducer& reduce) {
  Rows rows(call[0], axes);
  std::vector<double> result(rows.count());
  for (int64_t row = 0; row < rows.count(); ++row) result[row] = reduce(rows[row]);
  return Tensor::FromDoubles(dtype, rows.ReducedShape(call.node.Flag("keepdims")), result);
}

OpDef Reduction(std::string op, Flow flow, Reducer reduce) {
  auto eval = [reduce = std::move(reduce)](const OpCall& call) -> absl::StatusOr<Tensors> {
    std::vector<int64_t> axes = call.Ints(1);
    if (!axes.empty() || !call.node.Flag("noop_with_empty_axes")) {
      ABSL_ASSIGN_OR_RETURN(axes, AxesOrAll(axes, call[0].rank()));
    }
    return Tensors{Reduce(call, axes, call[0].dtype(), reduce)};
  };
  return {std::move(op), std::move(eval), {Role::kData, Role::kParameter}, flow};
}

OpDef ReduceSum() {
  OpDef def = Reduction("ReduceSum", Flow::kSums, Sum);
  def.sized_range = [](const Graph& graph, const Node& node, std::span<const Interval> inputs) {
    const TensorType& in = graph.value(node.input(0)).type;
    const TensorType& out = graph.value(node.output()).type;
    if (!in.is_static() || !out.is_static()) return Interval{};
    const int64_t terms = ElementCount(*in.shape) / std::max<int64_t>(ElementCount(*out.shape), 1);
    return inputs[0] * Interval::Point(static_cast<double>(terms));
  };
  return def;
}

template <typename Operator>
EvalFn EvalRunning(Operator combine, double neutral) {
  return [combine, neutral](const OpCall& call) -> absl::StatusOr<Tensors> {
    if (call[1].size() != 1) return ModelFault("it needs one axis");
    return Only(AlongAxis(call[0], call.Ints(1)[0], [&](std::span<double> row) {
      if (call.node.Flag("reverse")) std::ranges::reverse(row);
      if (call.node.Flag("exclusive")) {
        std::exclusive_scan(row.begin(), row.end(), row.begin(), neutral, combine);
      } else {
        std::partial_sum(row.begin(), row.end(), row.begin(), combine);
      }
      if (call.node.Flag("reverse")) std::ranges::reverse(row);
    }));
  };
}

double LogSumExp(Row row) {
  const double largest = Largest(row);
  if (std::isinf(largest)) return largest;
  double total = 0;
  for (const double x : row) total += std::exp(x - largest);
  return largest + std::log(total);
}

absl::StatusOr<AxisMaps> MapsOfRunningSum(const OpCall& call) {
  if (call.Ints(1).size() != 1) return ModelFault("it needs one axis");
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.Ints(1)[0], call[0].rank()));
  const int64_t size = call[0].shape()[axis];
  if (size * size > kLargestAxisMap) return Unsupported("its axis is too long for a matrix");
  AxisMap map{axis, std::vector<std::vector<Tap>>(size)};
  const auto at = [&](int64_t step) { return call.node.Flag("reverse") ? size - 1 - step : step; };
  std::vector<Tap> so_far;
  for (int64_t step = 0; step < size; ++step) {
    if (call.node.Flag("exclusive")) map.taps[at(step)] = so_far;
    so_far.push_back({at(step), 1});
    if (!call.node.Flag("exclusive")) map.taps[at(step)] = so_far;
  }
  return AxisMaps{std::move(map)};
}

}  // namespace

std::vector<OpDef> ReductionOps() {
  return {
      ReduceSum(),
      {.op = "CumSum",
       .eval = EvalRunning(std::plus<>(), 0),
       .roles = {Role::kData, Role::kParameter},
       .flow = Flow::kSums,
       .axis_maps = MapsOfRunningSum},
      {"CumProd", EvalRunning(std::multiplies<>(), 1), {Role::kData, Role::kParameter}},
      Reduction("ReduceMean", Flow::kBlends, Mean),
      Reduction("ReduceMax", Flow::kSelects, Largest),
      Reduction("ReduceMin", Flow::kSelects,
                [](Row row) { return row.empty() ? Interval::kInfinity : std::ranges::min(row); }),
      Reduction("ReduceProd", Flow::kComputes,
                [](Row row) {
                  return std::accumulate(row.begin(), row.end(), 1.0, std::multiplies<>());
                }),
      Reduction("ReduceL1", Flow::kComputes, SumOfSizes),
      Reduction("ReduceL2", Flow::kComputes, [](Row row) { return std::sqrt(SumOfSquares(row)); }),
      Reduction("ReduceSumSquare", Flow::kComputes, SumOfSquares),
      Reduction("ReduceLogSum", Flow::kComputes, [](Row row) { return std::log(Sum(row)); }),
      Reduction("ReduceLogSumExp", Flow::kComputes, LogSumExp),
  };
}

}  // namespace qconv
