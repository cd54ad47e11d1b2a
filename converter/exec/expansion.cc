#include "converter/exec/expansion.h"

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "converter/exec/interpreter.h"
#include "converter/formats/onnx/function_expansion.h"

namespace qconv {

EvalFn ByExpansion(const OpRegistry& ops) {
  // The graph depends on the inputs' types, and is kept for as long as they stay.
  return [&ops, known = std::vector<TensorType>(),
          body = Body()](const OpCall& call) mutable -> absl::StatusOr<Tensors> {
    std::vector<TensorType> types;
    Tensors given;
    for (const Tensor& input : call.inputs) {
      types.push_back({input.dtype(), input.shape()});
      if (input.has_value()) given.push_back(input);
    }
    if (!body || types != known) {
      ABSL_ASSIGN_OR_RETURN(Graph graph, ExpandFunction(call.node, types));
      body = std::make_shared<const Graph>(std::move(graph));
      known = types;
    }
    ABSL_ASSIGN_OR_RETURN(Tensors results,
                          Interpreter(*body, ops, call.pool, {.mode = Mode::kFloat}).Run(given));
    for (size_t i = 0; i < call.node.outputs.size(); ++i) {
      if (call.node.outputs[i] == ValueId::kNone) results.emplace(results.begin() + i);
    }
    return results;
  };
}

}  // namespace qconv
