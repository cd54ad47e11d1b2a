#include "converter/exec/baked_graph.h"

#include "converter/base/status.h"

namespace qconv {

absl::StatusOr<Graph> WithBakedConstants(Graph graph) {
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    if (!value.constant || !value.is_float()) continue;
    ABSL_ASSIGN_OR_RETURN(const Tensor numbers, value.SimulatedConstant().Materialize());
    graph.SetConstant(id, Constant(numbers));
    graph.SetState(id, QuantState::None());
  }
  return graph;
}

}  // namespace qconv
