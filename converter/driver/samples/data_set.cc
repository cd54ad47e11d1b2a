#include "converter/driver/samples/data_set.h"

#include "converter/base/text.h"

namespace qconv {

absl::Status CheckCanBeFed(const Graph& graph) {
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    if (BitsOf(input.type.dtype) > 0) continue;
    return Unsupported("input ", Quoted(input.name), ": ",
                       input.type.dtype == DType::kUnknown
                           ? "inputs that are no tensors"
                           : "inputs of type " + NameOf(input.type.dtype),
                       " are not supported");
  }
  return absl::OkStatus();
}

}  // namespace qconv
