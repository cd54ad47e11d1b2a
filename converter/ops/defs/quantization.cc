#include <string>
#include <vector>

#include "converter/ops/defs/families.h"
#include "converter/ops/qdq.h"

namespace qconv {
namespace {

absl::StatusOr<Tensors> EvalQdq(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Encoding grid,
                        GridOfQdq(call.node, {call[0].dtype(), call[0].shape()}, call[1],
                                  call.has(2) ? call[2] : Tensor()));
  if (call.node.Is(kQuantize)) return Tensors{Quantize(call[0], grid)};
  const DType real = call.node.Flag("output_dtype")
                         ? static_cast<DType>(call.node.Int("output_dtype"))
                         : call[1].dtype();
  return Tensors{Dequantize(call[0], grid).Cast(real)};
}

}  // namespace

std::vector<OpDef> QuantizationOps() {
  return {
      {std::string(kQuantize), EvalQdq, {Role::kData, Role::kParameter}},
      {std::string(kDequantize), EvalQdq, {Role::kParameter}},
      // The grids are on its input and its output, so in float it does nothing.
      {.op = std::string(kRequantize),
       .eval = [](const OpCall& call) { return Tensors{call[0]}; },
       .flow = Flow::kSelects},
  };
}

}  // namespace qconv
