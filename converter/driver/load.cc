#include "converter/driver/load.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "converter/base/atomic_file.h"
#include "converter/base/text.h"
#include "converter/bind/bind.h"
#include "converter/bind/lift.h"
#include "converter/formats/encodings_reader.h"
#include "converter/ops/qdq.h"

namespace qconv {

absl::StatusOr<QuantizedModel> LoadQuantized(const InputFiles& files, const OpRegistry& ops) {
  ABSL_ASSIGN_OR_RETURN(LoadedModel loaded, ReadOnnx(files.model, files.input_shapes));
  QuantizedModel result{loaded.model.graph,
                        std::move(loaded.model),
                        {},
                        std::move(loaded.data_files),
                        std::move(loaded.diagnostics)};
  result.files.push_back(files.model);
  Graph& graph = result.model.graph;
  ABSL_RETURN_IF_ERROR(Within(files.model, LiftQdq(ops, graph, result.entries)));
  if (files.encodings.empty()) {
    if (!result.entries.empty()) return result;
    if (std::ranges::any_of(graph.Nodes(), [&](NodeId id) { return IsQdq(graph.node(id)); })) {
      return Unsupported(files.model,
                         ": none of its Q/DQ nodes has a constant float32 scale and integer codes; "
                         "quantize the float32 model statically");
    }
    return BadInput(
        files.model,
        ": it has no Q/DQ nodes, so nothing is quantized; give its encodings with --encodings");
  }

  ABSL_ASSIGN_OR_RETURN(const EncodingsFile file, ReadEncodings(files.encodings));
  result.files.push_back(files.encodings);
  result.diagnostics.insert(result.diagnostics.end(), file.diagnostics.begin(),
                            file.diagnostics.end());
  const size_t lifted = result.entries.size();
  ABSL_RETURN_IF_ERROR(Within(
      files.encodings, BindEntries(file.entries, ops, graph, result.entries, result.diagnostics)));
  if (std::all_of(result.entries.begin() + lifted, result.entries.end(),
                  [](const InputEntry& entry) { return entry.value == ValueId::kNone; })) {
    return ModelFault(files.encodings, ": no entry names a float tensor of ", files.model,
                      " (the first is ", Quoted(file.entries[0].name),
                      "); give the model and the encodings of one export");
  }
  return result;
}

absl::Status CheckNoOverwrite(const std::vector<std::string>& outputs,
                              std::vector<std::string> inputs) {
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    for (const std::string& input : inputs) {
      if (!input.empty() && IsSameFile(output, input)) {
        return BadInput(output, ": writing here would overwrite ", input, "; choose another path");
      }
    }
    inputs.push_back(output);
  }
  return absl::OkStatus();
}

}  // namespace qconv
