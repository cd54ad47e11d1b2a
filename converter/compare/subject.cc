#include "converter/compare/subject.h"

#include <optional>

#include "converter/base/status.h"

namespace qconv {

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
  const Tensor* tensor = outcome_.Find(value.name);
  if (tensor == nullptr || IsFloat(tensor->dtype()) != IsFloat(expected.dtype()))
    return std::nullopt;
  return Reading{tensor->Cast(expected.dtype())};
}

}  // namespace qconv
