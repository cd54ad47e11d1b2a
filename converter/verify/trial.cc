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

}  // namespace qconv
