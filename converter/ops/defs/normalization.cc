#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "converter/numerics/row_statistics.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"
#include "converter/ops/norm_parameters.h"
#include "converter/ops/rows.h"

namespace qconv {
namespace {

Rows RowsFrom(const Tensor& tensor, int64_t first_axis) {
  return Rows(tensor, Progression(first_axis, std::ssize(tensor.shape()) - first_axis));
}

// A norm is the same on real numbers and on codes, but for how it measures a row.
using Measure = std::function<Standardization(const Node&, std::span<const double>)>;
using Norm = absl::StatusOr<Tensors> (*)(const OpCall&, const Measure&);

bool Centres(const Node& node) { return !node.Is("RMSNormalization"); }

Standardization MeasureReals(const Node& node, std::span<const double> row) {
  const double mean = Centres(node) ? Mean(row) : 0;
  double squares = 0;
  for (const double x : row) squares += (x - mean) * (x - mean);
  return {mean, 1 / std::sqrt(squares / static_cast<double>(row.size()) + node.Float("epsilon"))};
}

Measure MeasureCodes(double step) {
  return [step](const Node& node, std::span<const double> row) {
    CodeSums sums{.count = std::ssize(row), .sum = Centres(node) ? std::llround(Sum(row)) : 0};
    for (const double code : row) sums.squares += static_cast<int64_t>(code * code);
    return sums.Standardize(step, node.Float("epsilon"));
  };
}

struct Moments {
  std::vector<double> means;
  std::vector<double> factors;
};

Moments Standardize(Rows& rows, const Node& node, const Measure& measure) {
  Moments moments;
  for (int64_t i = 0; i < rows.count(); ++i) {
    const auto [mean, factor] = measure(node, rows[i]);
    for (double& x : rows[i]) x = (x - mean) * factor;
    moments.means.push_back(mean);
    moments.factors.push_back(factor);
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

absl::StatusOr<Tensors> InstanceNorm(const OpCall& call, const Measure& measure) {
  ABSL_ASSIGN_OR_RETURN(const Tensor gain, PerChannel(call[1], call[0]));
  ABSL_ASSIGN_OR_RETURN(const Tensor shift, PerChannel(call[2], call[0]));
  Rows rows = RowsFrom(call[0], 2);
  Standardize(rows, call.node, measure);
  return Only(ScaleAndShift(rows.Restored(), gain, shift, call[0].dtype()));
}

absl::StatusOr<Tensors> LayerNorm(const OpCall& call, const Measure& measure) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].rank()));
  Rows rows = RowsFrom(call[0], axis);
  const Moments moments = Standardize(rows, call.node, measure);
  ABSL_ASSIGN_OR_RETURN(
      const Tensor y,
      ScaleAndShift(rows.Restored(), call[1], call.has(2) ? call[2] : Tensor::FloatScalar(0),
                    call[0].dtype()));
  const Shape reduced = rows.ReducedShape(/*keep_axes=*/true);
  return Tensors{y, Tensor::FromDoubles(DType::kFloat32, reduced, moments.means),
                 Tensor::FromDoubles(DType::kFloat32, reduced, moments.factors)};
}

absl::StatusOr<Tensors> GroupNorm(const OpCall& call, const Measure& measure) {
  ABSL_ASSIGN_OR_RETURN(const Tensor gain, PerChannel(call[1], call[0]));
  ABSL_ASSIGN_OR_RETURN(const Tensor shift, PerChannel(call[2], call[0]));
  const Shape& shape = call[0].shape();
  const int64_t groups = call.node.Int("num_groups");
  if (groups < 1 || shape[1] % groups != 0)
    return ModelFault(shape[1], " channels do not make ", groups, " groups");
  Rows rows = RowsFrom(
      call[0].Reshaped({shape[0] * groups, ElementCount(shape, 1, shape.size()) / groups}), 1);
  Standardize(rows, call.node, measure);
  return Only(ScaleAndShift(rows.Restored().Reshaped(shape), gain, shift, call[0].dtype()));
}

absl::StatusOr<Tensors> RmsNorm(const OpCall& call, const Measure& measure) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].rank()));
  Rows rows = RowsFrom(call[0], axis);
  Standardize(rows, call.node, measure);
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

// Runs `eval` on codes less their zero point, with the gain and the shift in steps of the output.
absl::StatusOr<IntegerKernel> PrepareAffine(const KernelRequest& request, EvalFn eval) {
  if (request.node.outputs.size() > 1) return Unsupported("it gives its statistics too");
  std::array<Tensor, 3> constants;
  std::array<std::optional<Encoding>, 3> grids;
  for (size_t i = 1; i < constants.size() && request.node.has_input(i); ++i) {
    ABSL_ASSIGN_OR_RETURN(constants[i], ConstantInOutputSteps(request, i));
    if (!constants[i].has_value()) grids[i] = request.input_grid(i);
  }
  return [constants, grids, eval = std::move(eval), in = request.input_grid(),
          out = request.output_grid(),
          ties = request.ties](const OpCall& call) -> absl::StatusOr<Tensors> {
    Tensors inputs = call.inputs;
    inputs[0] = Centred(call[0], in).Cast(DType::kFloat64);
    for (size_t i = 1; i < std::min(inputs.size(), constants.size()); ++i) {
      inputs[i] = grids[i] ? InOutputSteps(Dequantize(call[i], *grids[i]), out) : constants[i];
    }
    ABSL_ASSIGN_OR_RETURN(const Tensors steps, eval({call.node, inputs, call.pool}));
    return Tensors{Requantizer(out, ties)(steps[0], 1)};
  };
}

OpDef NormOp(std::string op, Norm norm, SizedRangeFn range = RangeOfNorm) {
  const auto with = [norm](const Measure& measure) -> EvalFn {
    return [norm, measure](const OpCall& call) { return norm(call, measure); };
  };
  return {.op = std::move(op),
          .eval = with(MeasureReals),
          .roles = {Role::kData, Role::kWeight, Role::kBias},
          .extra_outputs_optional = norm == LayerNorm,
          .sized_range = std::move(range),
          .prepare = [with](const KernelRequest& request) {
            return PrepareAffine(request, with(MeasureCodes(request.input_grid().scale())));
          }};
}

absl::StatusOr<IntegerKernel> PrepareBatchNorm(const KernelRequest& request) {
  const Tensor step = Tensor::FloatScalar(request.input_grid().scale());
  return PrepareAffine(request, [step](const OpCall& call) -> absl::StatusOr<Tensors> {
    Tensors inputs = call.inputs;
    ABSL_ASSIGN_OR_RETURN(inputs[0],
                          CombineAs<double>(call[0], step, DType::kFloat64, std::multiplies<>()));
    return EvalBatchNorm({call.node, inputs, call.pool});
  });
}

absl::StatusOr<Tensors> EvalLpNorm(const OpCall& call) {
  return Only(AlongAxis(call[0], call.node.Int("axis"), [&](std::span<double> row) {
    const double norm = call.node.Int("p") == 1 ? SumOfSizes(row) : std::sqrt(SumOfSquares(row));
    for (double& x : row) x = norm == 0 ? 0 : x / norm;
  }));
}

// The input's scale cancels.
absl::StatusOr<IntegerKernel> PrepareLpNorm(const KernelRequest& request) {
  return [in = request.input_grid(), out = request.output_grid(),
          ties = request.ties](const OpCall& call) -> absl::StatusOr<Tensors> {
    const Tensors codes = {Centred(call[0], in).Cast(DType::kFloat64)};
    ABSL_ASSIGN_OR_RETURN(const Tensors unit, EvalLpNorm({call.node, codes, call.pool}));
    return Tensors{Requantizer(out, ties)(unit[0], 1.0 / out.scale())};
  };
}

absl::StatusOr<Tensors> EvalLrn(const OpCall& call) {
  const int64_t size = call.node.Int("size");
  if (size < 1) return ModelFault("its size must be positive");
  const double alpha = call.node.Float("alpha") / static_cast<double>(size);
  const double beta = call.node.Float("beta");
  const double bias = call.node.Float("bias");
  return Only(AlongAxis(call[0], 1, [&](std::span<double> row) {
    const std::vector<double> given(row.begin(), row.end());
    for (int64_t i = 0; i < std::ssize(row); ++i) {
      const auto first = given.begin() + std::max<int64_t>(i - (size - 1) / 2, 0);
      const auto last = given.begin() + std::min(i + size / 2 + 1, std::ssize(row));
      row[i] /= std::pow(bias + alpha * SumOfSquares({first, last}), beta);
    }
  }));
}

}  // namespace

std::vector<OpDef> NormalizationOps() {
  using enum Role;
  return {
      {.op = "BatchNormalization",
       .eval = EvalBatchNorm,
       .roles = {kData, kWeight, kBias, kParameter},
       .prepare = PrepareBatchNorm},
      NormOp("GroupNormalization", GroupNorm, nullptr),
      NormOp("InstanceNormalization", InstanceNorm),
      NormOp("LayerNormalization", LayerNorm),
      NormOp("RMSNormalization", RmsNorm),
      {.op = "LpNormalization",
       .eval = EvalLpNorm,
       .range = [](const Node&, std::span<const Interval>) { return Interval{-1, 1}; },
       .prepare = PrepareLpNorm},
      {.op = "LRN", .eval = EvalLrn},
  };
}

}  // namespace qconv
