#include <span>
#include <vector>

#include "converter/ops/code_table.h"
#include "converter/ops/defs/families.h"

namespace qconv {
namespace {

absl::StatusOr<Tensors> EvalCast(const OpCall& call) {
  const DType to = call.has(1) ? call[1].dtype() : static_cast<DType>(call.node.Int("to"));
  if (BitsOf(to) == 0) return Unsupported("casts to ", NameOf(to), " are not supported");
  return Tensors{call[0].Cast(to)};
}

// Integers go onto the output's grid, and codes go through a table.
absl::StatusOr<IntegerKernel> PrepareCast(const KernelRequest& request) {
  const Encoding* out = request.graph.value(request.node.output()).encoding();
  const auto cast = [&](const Tensor& numbers) {
    return out ? Requantizer(*out, request.ties)(numbers, 1.0 / out->scale()) : numbers;
  };
  if (!request.input(0).is_float()) {
    return [requantize = Requantizer(request.output_grid(), request.ties),
            per_unit = 1.0 / request.output_grid().scale()](const OpCall& call) {
      return Tensors{requantize(call[0], per_unit)};
    };
  }
  const CodeType type = request.input_grid().type();
  const Tensors reals = {Dequantize(AllCodes(type), request.input_grid())};
  ThreadPool pool;
  ABSL_ASSIGN_OR_RETURN(const Tensors results, EvalCast({request.node, reals, pool}));
  return [table = cast(results[0]), type](const OpCall& call) {
    return Tensors{LookUp(table, call[0], type)};
  };
}

}  // namespace

std::vector<OpDef> CastOps() {
  return {
      {.op = "Cast",
       .eval = EvalCast,
       .broadcasts = true,
       .range = [](const Node&, std::span<const Interval> inputs) { return inputs[0]; },
       .prepare = PrepareCast},
      {.op = "CastLike", .eval = EvalCast, .roles = {Role::kData, Role::kShapeOnly}},
  };
}

}  // namespace qconv
