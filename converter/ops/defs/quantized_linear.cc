#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"
#include "converter/ops/float_linear.h"

namespace qconv {
namespace {

// ONNX's ops that take codes and their grids as separate inputs.

// A list of several numbers, shaped to lie along the axis that has `after` axes after it.
Tensor Along(const Tensor& numbers, size_t after) {
  if (numbers.size() == 1) return numbers.Reshaped({});
  if (numbers.rank() != 1) return numbers;
  Shape shape(after + 1, 1);
  shape[0] = numbers.size();
  return numbers.Reshaped(shape);
}

// Where the operands of one of the ops are.
struct Operands {
  size_t left;
  size_t left_zero;
  size_t right;
  size_t right_zero;
};
constexpr Operands kIntegerForm = {0, 2, 1, 3};
constexpr Operands kLinearForm = {0, 2, 3, 5};

bool Convolves(const Node& node) { return node.Is("ConvInteger") || node.Is("QLinearConv"); }

absl::StatusOr<Tensor> SumsOf(const OpCall& call, Operands at) {
  const auto centred = [&](size_t codes, size_t zero, size_t after) -> absl::StatusOr<Tensor> {
    if (!IsInteger(call[codes].dtype())) return Unsupported("float codes are not supported");
    return CombineAs<int64_t>(call[codes],
                              call.has(zero) ? Along(call[zero], after) : Tensor(DType::kInt8, {}),
                              DType::kInt16, std::minus<>());
  };
  const bool convolves = Convolves(call.node);
  if (call[at.right].rank() == 0) return ModelFault("its second operand has no axes");
  ABSL_ASSIGN_OR_RETURN(const Tensor left, centred(at.left, at.left_zero, 1));
  ABSL_ASSIGN_OR_RETURN(const Tensor right, centred(at.right, at.right_zero,
                                                    convolves ? call[at.right].rank() - 1 : 0));
  return (convolves ? ConvolutionSums : ProductSums)(call.node, left, right, call.pool);
}

absl::StatusOr<Tensors> EvalInteger(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Tensor sums, SumsOf(call, kIntegerForm));
  return Tensors{sums.Cast(DType::kInt32)};
}

absl::StatusOr<Tensors> EvalLinear(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(Tensor sums, SumsOf(call, kLinearForm));
  if (call[6].size() != 1 || call[7].size() != 1 || !IsInteger(call[7].dtype())) {
    return Unsupported("an output with several scales or with float codes is not supported");
  }
  const size_t after_channels = Convolves(call.node) ? sums.rank() - 2 : 0;
  if (call.has(8)) {
    ABSL_ASSIGN_OR_RETURN(
        sums, Combine(sums, Along(call[8], after_channels), sums.dtype(), std::plus<>()));
  }
  for (const Tensor& scale : {Along(call[1], 1), Along(call[4], after_channels)}) {
    ABSL_ASSIGN_OR_RETURN(sums, CombineAs<double>(sums, scale, sums.dtype(), std::multiplies<>()));
  }
  const absl::StatusOr<Encoding> grid = Encoding::PerTensor(
      CodeType::Of(call[7].dtype()), static_cast<float>(call[6].ToDoubles()[0]), call.Ints(7)[0]);
  if (!grid.ok()) return ModelFault(grid.status().message());
  return Tensors{Requantizer(*grid, Ties::kToEven)(sums, 1.0 / grid->scale())};
}

}  // namespace

std::vector<OpDef> QuantizedLinearOps() {
  return {
      {"ConvInteger", EvalInteger, {Role::kParameter}},
      {"MatMulInteger", EvalInteger, {Role::kParameter}},
      {"QLinearConv", EvalLinear, {Role::kParameter}},
      {"QLinearMatMul", EvalLinear, {Role::kParameter}},
  };
}

}  // namespace qconv
