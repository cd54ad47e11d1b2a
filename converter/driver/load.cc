#include "converter/driver/load.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "converter/base/huge_pages.h"
#include "converter/base/text.h"
#include "converter/bind/bind.h"
#include "converter/bind/lift.h"
#include "converter/bind/narrow_floats.h"
#include "converter/ops/qdq.h"
#include "converter/precision/apply_config.h"

namespace qconv {
namespace {

absl::StatusOr<QuantizedModel> Read(const InputFiles& files) {
  ABSL_ASSIGN_OR_RETURN(LoadedModel loaded, ReadOnnx(files.model, files.input_shapes));
  loaded.data_files.insert(loaded.data_files.end(), {files.model, files.encodings, files.config});
  return QuantizedModel{
      {}, std::move(loaded.model), {}, std::move(loaded.data_files), std::move(loaded.diagnostics)};
}

absl::Status CheckHasGrids(const InputFiles& files, const QuantizedModel& result) {
  if (!result.config.renames.empty()) {
    return BadInput(result.config.renames[0].place,
                    ": 'rename' is for the entries of an encodings file, and none is given");
  }
  if (!result.entries.empty()) return absl::OkStatus();
  const Graph& graph = result.model.graph;
  if (std::ranges::any_of(graph.Nodes(), [&](NodeId id) { return IsQdq(graph.node(id)); })) {
    return Unsupported(files.model,
                       ": none of its Q/DQ nodes has a constant float32 scale and integer codes; "
                       "quantize the float32 model statically");
  }
  return BadInput(
      files.model,
      ": it has no Q/DQ nodes, so nothing is quantized; give its encodings with --encodings");
}

absl::Status WidenIfNarrow(const EncodingsFile& file, QuantizedModel& result) {
  std::vector<std::string_view> quantized;
  for (const FileEntry& entry : file.entries) {
    if (std::holds_alternative<KeepFloat>(entry.form)) continue;
    const auto rename = std::ranges::find(result.config.renames, entry.name, &Config::Rename::from);
    quantized.emplace_back(rename == result.config.renames.end() ? entry.name : rename->to);
  }
  return WidenNarrowFloats(quantized, result.model, result.diagnostics);
}

absl::Status BindFile(const InputFiles& files, const EncodingsFile& file, const OpRegistry& ops,
                      BadEntries bad_entries, QuantizedModel& result) {
  Append(result.diagnostics, file.diagnostics);
  std::vector<FileEntry> renamed = file.entries;
  ABSL_RETURN_IF_ERROR(RenameEntries(result.config.renames, result.model.graph, renamed));
  const size_t lifted = result.entries.size();
  ABSL_RETURN_IF_ERROR(
      Within(files.encodings, BindEntries(renamed, ops, result.model.graph, result.entries,
                                          result.diagnostics, bad_entries)));
  // The ledger knows an entry by the name that the file gives it.
  const auto bound = result.entries | std::views::drop(lifted);
  for (InputEntry& entry : bound) {
    const auto rename = std::ranges::find(result.config.renames, entry.name, &Config::Rename::to);
    if (rename != result.config.renames.end()) entry.name = rename->from;
  }
  if (bad_entries == BadEntries::kRefuse && std::ranges::all_of(bound, [](const InputEntry& entry) {
        return entry.value == ValueId::kNone;
      })) {
    return ModelFault(files.encodings, ": no entry names a float tensor of ", files.model,
                      " (the first is ", Quoted(file.entries[0].name),
                      "); give the model and the encodings of one export");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status QuantizedModel::Apply(const std::vector<PrecisionRule>& rules, const OpRegistry& ops) {
  config.rules.insert(config.rules.end(), rules.begin(), rules.end());
  return ApplyPrecisionRules(rules, ops, model.graph, entries, config_edits);
}

absl::StatusOr<QuantizedModel> LoadQuantized(const InputFiles& files, const OpRegistry& ops,
                                             BadEntries bad_entries) {
  ABSL_ASSIGN_OR_RETURN(const Config config,
                        files.config.empty() ? Config() : ReadConfig(files.config));
  ABSL_ASSIGN_OR_RETURN(QuantizedModel result, Read(files));
  constexpr size_t kBytesANode = 24 << 10;  // in all the forms of the graph that a conversion holds
  AskForHugePagesOnHeap(kBytesANode * result.model.graph.node_capacity());
  result.config.renames = config.renames;
  EncodingsFile file;
  if (!files.encodings.empty()) {
    ABSL_ASSIGN_OR_RETURN(file, ReadEncodings(files.encodings, bad_entries));
  }
  ABSL_RETURN_IF_ERROR(Within(files.model, WidenIfNarrow(file, result)));
  result.source = result.model.graph;
  ABSL_RETURN_IF_ERROR(Within(files.model, LiftQdq(ops, result.model.graph, result.entries)));
  ABSL_RETURN_IF_ERROR(files.encodings.empty() ? CheckHasGrids(files, result)
                                               : BindFile(files, file, ops, bad_entries, result));
  ABSL_RETURN_IF_ERROR(result.Apply(config.rules, ops));
  return result;
}

absl::StatusOr<QuantizedModel> LoadFloat(const InputFiles& files, const OpRegistry& ops) {
  if (files.has_gaps()) return LoadQuantized(files, ops);
  ABSL_ASSIGN_OR_RETURN(QuantizedModel result, Read(files));
  result.source = result.model.graph;
  return result;
}

}  // namespace qconv
