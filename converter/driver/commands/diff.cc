#include "converter/driver/commands/diff.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text_file.h"
#include "converter/driver/load.h"
#include "converter/driver/report/reports.h"
#include "converter/driver/report_files.h"
#include "converter/formats/sdk/net_json.h"

namespace qconv {
namespace {

absl::StatusOr<GridTable> ReadTable(const std::string& path, const OpRegistry& ops,
                                    std::vector<std::string>& files, Diagnostics& diagnostics) {
  files.push_back(path);
  ABSL_ASSIGN_OR_RETURN(const auto file, Within(path, MappedFile::Open(path)));
  // A ModelProto starts with the tag of its IR version.
  if (file->bytes().starts_with('\x08') || absl::EndsWithIgnoreCase(path, ".onnx")) {
    const absl::StatusOr<QuantizedModel> model = LoadQuantized({path}, ops);
    if (!model.ok() && LoadFloat({path}, ops).ok() && absl::IsInvalidArgument(model.status())) {
      return BadInput(path, ": it has no Q/DQ nodes; give its encodings file instead");
    }
    ABSL_RETURN_IF_ERROR(model.status());
    files.insert(files.end(), model->files.begin(), model->files.end());
    return GridTable::OfQdqModel(model->source, model->model.graph);
  }
  ABSL_ASSIGN_OR_RETURN(const std::string text, Within(path, ReadTextFile(path)));
  if (IsNetJson(text)) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<FileEntry> entries, Within(path, ParseNetJson(text)));
    return GridTable::OfEntries(entries, /*floats_are_implied=*/true);
  }
  ABSL_ASSIGN_OR_RETURN(const EncodingsFile encodings, ReadEncodings(path));
  // Only a model tells the order of their scales.
  if (std::ranges::any_of(encodings.entries,
                          [](const FileEntry& entry) { return entry.blocks.has_value(); })) {
    return Unsupported(path,
                       ": a diff of blockwise entries is not supported; convert with --target "
                       "onnx, and give that model");
  }
  Append(diagnostics, encodings.diagnostics);
  return GridTable::OfEntries(encodings.entries, /*floats_are_implied=*/false);
}

}  // namespace

absl::StatusOr<FileDiff> DiffFiles(const DiffOptions& options, const Toolkit& toolkit) {
  std::vector<std::string> files;
  Diagnostics diagnostics;
  toolkit.progress("reading");
  ABSL_ASSIGN_OR_RETURN(const GridTable before,
                        ReadTable(options.before, toolkit.ops, files, diagnostics));
  ABSL_ASSIGN_OR_RETURN(const GridTable after,
                        ReadTable(options.after, toolkit.ops, files, diagnostics));
  ABSL_ASSIGN_OR_RETURN(ReportFiles reports, ReportFiles::Create(options.reports, files));
  FileDiff diff{DiffGrids(before, after), options, std::move(diagnostics)};
  ABSL_RETURN_IF_ERROR(reports.WriteAndCommit([&] { return ReportJson(diff); }));
  return diff;
}

}  // namespace qconv
