#include "converter/compare/subject.h"

#include <optional>
#include <set>
#include <string_view>

#include "converter/base/status.h"
#include "converter/ops/qdq.h"

namespace qconv {

namespace {

// A Q and a DQ that disagree on their grid are no encoding, and stay in the graph as ops.
ValueId AfterQdq(const Graph& graph, ValueId start) {
  ValueId id = start;
  for (const std::string_view op : {kQuantize, kDequantize}) {
    const std::set<Use>& uses = graph.value(id).uses;
    if (uses.empty() || !graph.node(uses.begin()->node).Is(op)) return start;
    id = graph.node(uses.begin()->node).output();
  }
  return id;
}

}  // namespace

absl::Status ModelSubject::Select(size_t /*sample*/, const Trial& trial) {
  ABSL_ASSIGN_OR_RETURN(outcome_, trial.Run(graph_, mode_));
  for (const auto& [id, reason] : outcome_.unrunnable) {
    for (const ValueId output : graph_.node(id).outputs) {
      if (output != ValueId::kNone) outcome_.trace.erase(graph_.value(output).name);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Reading>> ModelSubject::Read(const Value& value,
                                                          const Tensor& expected) {
  const ValueId twin = graph_.Find(value.name);
  if (twin == ValueId::kNone) return std::nullopt;
  const bool may_have_pair = value.encoding() != nullptr && mode_ != Mode::kFloat;
  const ValueId shown = may_have_pair ? AfterQdq(graph_, twin) : twin;
  const Tensor* tensor = outcome_.Find(graph_.value(shown).name);
  if (tensor == nullptr || IsFloat(tensor->dtype()) != IsFloat(expected.dtype()))
    return std::nullopt;
  const bool lacks_grid =
      shown == twin && (mode_ == Mode::kFloat || graph_.value(twin).encoding() == nullptr);
  return Reading{.numbers = tensor->Cast(expected.dtype()), .lacks_grid = lacks_grid};
}

}  // namespace qconv
