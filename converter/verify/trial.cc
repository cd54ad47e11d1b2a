#include "converter/verify/trial.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "converter/verify/seeding.h"

namespace qconv {

absl::StatusOr<Outcome> Trial::Run(const Graph& graph, Mode mode, RunHooks hooks) const {
  Outcome outcome;
  hooks.observe = [&outcome, steer = std::move(hooks.observe)](const Value& value,
                                                               const Tensor& tensor) {
    outcome.trace[value.name] = tensor;
    return steer ? steer(value, tensor) : std::nullopt;
  };
  hooks.recover = [&](NodeId id, const absl::Status& cause) {
    outcome.unrunnable[id] = cause.message();
    Tensors outputs;
    for (const ValueId output : graph.node(id).outputs) {
      Tensor& seeded = outputs.emplace_back();
      if (output == ValueId::kNone) continue;
      const ValueId twin = final_.Find(graph.value(output).name);
      seeded = twin != ValueId::kNone ? SeededTensor(final_, ops_, twin)
                                      : SeededTensor(graph, ops_, output);
      const Encoding* grid = graph.value(output).encoding();
      if (grid && !grid->CheckFits(seeded.shape()).ok()) seeded = {};
    }
    return outputs;
  };
  Interpreter interpreter(graph, ops_, pool_, {mode, ties_});
  ABSL_ASSIGN_OR_RETURN(const Tensors outputs, interpreter.Run(inputs_, hooks));
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Value& value = graph.value(graph.outputs()[i]);
    if (value.constant && outputs[i].has_value()) outcome.trace[value.name] = outputs[i];
  }
  outcome.fallbacks = interpreter.fallbacks();
  return outcome;
}

absl::StatusOr<Tensors> Trial::RunInDoubles(NodeId id, const Outcome& simulated) const {
  const Node& node = final_.node(id);
  const OpDef* def = ops_.Find(node);
  if (def == nullptr || !def->eval) return Unsupported("it has no definition of its own");
  Tensors inputs;
  for (const ValueId operand : node.operands) {
    Tensor& input = inputs.emplace_back();
    if (operand == ValueId::kNone) continue;
    const Value& value = final_.value(operand);
    if (value.constant) {
      ABSL_ASSIGN_OR_RETURN(input, value.SimulatedConstant().Materialize());
    } else if (const Tensor* traced = simulated.Find(value.name)) {
      input = *traced;
    } else {
      return Unsupported("an operand was not computed");
    }
    if (!IsFloat(input.dtype())) continue;
    const Encoding* grid = value.encoding();
    if (grid == nullptr || !grid->per_tensor()) {
      input = input.Cast(DType::kFloat64);
      continue;
    }
    std::vector<double> reals = Centred(Quantize(input, *grid), *grid).ToDoubles();
    for (double& real : reals) real *= grid->scale();
    input = Tensor::FromDoubles(DType::kFloat64, input.shape(), reals);
  }
  ABSL_ASSIGN_OR_RETURN(Tensors outputs, def->eval({node, inputs, pool_}));
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const Encoding* grid =
        node.outputs[i] == ValueId::kNone ? nullptr : final_.value(node.outputs[i]).encoding();
    if (grid != nullptr) outputs[i] = Snap(outputs[i].Cast(DType::kFloat32), *grid);
  }
  return outputs;
}

}  // namespace qconv
