#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"
#include "converter/ops/rows.h"

namespace qconv {
namespace {

Rows RowsFrom(const Tensor& tensor, int64_t first_axis) {
  return Rows(tensor, StridedOffsets({std::ssize(tensor.shape()) - first_axis}, {1}, first_axis));
}

struct Moments {
  std::vector<double> means;
  std::vector<double> inverse_deviations;
};

Moments Standardize(Rows& rows, double epsilon) {
  Moments moments;
  for (int64_t i = 0; i < rows.count(); ++i) {
    const std::span<double> row = rows[i];
    const double mean = moments.means.emplace_back(Mean(row));
    for (double& x : row) x -= mean;
    const double variance = SumOfSquares(row) / static_cast<double>(row.size());
    const double factor =
        moments.inverse_deviations.emplace_back(1 / std::sqrt(variance + epsilon));
    for (double& x : row) x *= factor;
  }
  return moments;
}

// One number a channel, shaped to broadcast against [N, C, ...].
absl::StatusOr<Tensor> PerChannel(const Tensor& numbers, const Tensor& data) {
  if (data.rank() < 2 || numbers.size() != data.shape()[1]) {
    return ModelFault("it needs one parameter for each channel");
  }
  Shape shape(data.rank() - 1, 1);
  shape[0] = numbers.size();
  return numbers.Reshaped(shape);
}

absl::StatusOr<Tensor> ScaleAndShift(const Tensor& x, const Tensor& gain, const Tensor& shift,
                                     DType dtype) {
  ABSL_ASSIGN_OR_RETURN(const Tensor scaled,
                        CombineAs<double>(x, gain, DType::kFloat64, std::multiplies<>()));
  return CombineAs<double>(scaled, shift, dtype, std::plus<>());
}

absl::StatusOr<Tensors> EvalBatchNorm(const OpCall& call) {
  if (call.node.Flag("training_mode")) return Unsupported("training mode is not supported");
  std::array<Tensor, 4> parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(parameters[i], PerChannel(call[i + 1], call[0]));
  }
  const auto& [gamma, beta, mean, variance] = parameters;
  const double epsilon = call.node.Float("epsilon");
  ABSL_ASSIGN_OR_RETURN(const Tensor gain, CombineAs<double>(gamma, variance, DType::kFloat64,
                                                             [&](double g, double v) {
                                                               return g / std::sqrt(v + epsilon);
                                                             }));
  ABSL_ASSIGN_OR_RETURN(const Tensor centred,
                        CombineAs<double>(call[0], mean, DType::kFloat64, std::minus<>()));
  return Only(ScaleAndShift(centred, gain, beta, call[0].dtype()));
}

absl::StatusOr<Tensors> EvalInstanceNorm(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Tensor gain, PerChannel(call[1], call[0]));
  ABSL_ASSIGN_OR_RETURN(const Tensor shift, PerChannel(call[2], call[0]));
  Rows rows = RowsFrom(call[0], 2);
  Standardize(rows, call.node.Float("epsilon"));
  return Only(ScaleAndShift(rows.Restored(), gain, shift, call[0].dtype()));
}

absl::StatusOr<Tensors> EvalLayerNorm(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].rank()));
  Rows rows = RowsFrom(call[0], axis);
  const Moments moments = Standardize(rows, call.node.Float("epsilon"));
  ABSL_ASSIGN_OR_RETURN(
      const Tensor y,
      ScaleAndShift(rows.Restored(), call[1], call.has(2) ? call[2] : Tensor::FloatScalar(0),
                    call[0].dtype()));
  const Shape reduced = rows.ReducedShape(/*keep_axes=*/true);
  return Tensors{y, Tensor::FromDoubles(DType::kFloat32, reduced, moments.means),
                 Tensor::FromDoubles(DType::kFloat32, reduced, moments.inverse_deviations)};
}

absl::StatusOr<Tensors> EvalGroupNorm(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Tensor gain, PerChannel(call[1], call[0]));
  ABSL_ASSIGN_OR_RETURN(const Tensor shift, PerChannel(call[2], call[0]));
  const Shape& shape = call[0].shape();
  const int64_t groups = call.node.Int("num_groups");
  if (groups < 1 || shape[1] % groups != 0)
    return ModelFault(shape[1], " channels do not make ", groups, " groups");
  Rows rows = RowsFrom(
      call[0].Reshaped({shape[0] * groups, ElementCount(shape, 1, shape.size()) / groups}), 1);
  Standardize(rows, call.node.Float("epsilon"));
  return Only(ScaleAndShift(rows.Restored().Reshaped(shape), gain, shift, call[0].dtype()));
}

absl::StatusOr<Tensors> EvalRmsNorm(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].rank()));
  Rows rows = RowsFrom(call[0], axis);
  for (int64_t i = 0; i < rows.count(); ++i) {
    const double mean_square = SumOfSquares(rows[i]) / static_cast<double>(rows[i].size());
    const double root = std::sqrt(mean_square + call.node.Float("epsilon"));
    for (double& x : rows[i]) x /= root;
  }
  return Only(CombineAs<double>(rows.Restored(), call[1], call[1].dtype(), std::multiplies<>()));
}

// Of n numbers whose mean square is 1, none is larger than the root of n.
Interval RangeOfNorm(const Graph& graph, const Node& node, std::span<const Interval> inputs) {
  const Shape shape = graph.value(node.input(0)).type.shape.value_or(Shape());
  const absl::StatusOr<int> axis =
      NormalizeAxis(node.Is("InstanceNormalization") ? 2 : node.Int("axis"), shape.size());
  if (!axis.ok() || node.outputs.size() != 1 ||
      std::find(shape.begin() + *axis, shape.end(), kDynamic) != shape.end())
    return {};
  const double reach = std::sqrt(ElementCount(shape, *axis, shape.size()));
  return Interval{-reach, reach} * inputs[1] + (node.has_input(2) ? inputs[2] : Interval::Point(0));
}

// `transform` changes one row along the attribute `axis` in place.
EvalFn EvalAlongAxis(void (*transform)(const Node&, std::span<double>)) {
  return [transform](const OpCall& call) -> absl::StatusOr<Tensors> {
    ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].rank()));
    Rows rows(call[0], {axis});
    for (int64_t i = 0; i < rows.count(); ++i) transform(call.node, rows[i]);
    return Tensors{rows.Restored()};
  };
}

void LogSoftmax(const Node& /*node*/, std::span<double> row) {
  const double largest = Largest(row);
  double total = 0;
  for (double& x : row) total += std::exp(x -= largest);
  const double log_total = std::log(total);
  for (double& x : row) x -= log_total;
}

void Softmax(const Node& node, std::span<double> row) {
  LogSoftmax(node, row);
  for (double& x : row) x = std::exp(x);
}

void LpNormalize(const Node& node, std::span<double> row) {
  const double norm = node.Int("p") == 1 ? SumOfSizes(row) : std::sqrt(SumOfSquares(row));
  for (double& x : row) x = norm == 0 ? 0 : x / norm;
}

}  // namespace

std::vector<OpDef> NormalizationOps() {
  using enum Role;
  return {
      {"BatchNormalization", EvalBatchNorm, {kData, kWeight, kBias, kParameter}},
      {"GroupNormalization", EvalGroupNorm, {kData, kWeight, kBias}},
      {.op = "InstanceNormalization",
       .eval = EvalInstanceNorm,
       .roles = {kData, kWeight, kBias},
       .sized_range = RangeOfNorm},
      {.op = "RMSNormalization",
       .eval = EvalRmsNorm,
       .roles = {kData, kWeight},
       .sized_range = RangeOfNorm},
      {.op = "LayerNormalization",
       .eval = EvalLayerNorm,
       .roles = {kData, kWeight, kBias},
       .extra_outputs_optional = true,
       .sized_range = RangeOfNorm},
      {.op = "LpNormalization",
       .eval = EvalAlongAxis(LpNormalize),
       .range = [](const Node&, std::span<const Interval>) { return Interval{-1, 1}; }},
      {"LogSoftmax", EvalAlongAxis(LogSoftmax)},
      {.op = "Softmax",
       .eval = EvalAlongAxis(Softmax),
       .range = [](const Node&, std::span<const Interval>) { return Interval{0, 1}; }},
  };
}

}  // namespace qconv
