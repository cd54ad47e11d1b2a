#include "converter/cases/workbench.h"

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "converter/base/mapped_file.h"
#include "converter/bind/bind.h"
#include "converter/bind/lift.h"
#include "converter/cases/state_syntax.h"
#include "converter/formats/onnx/onnx_reader.h"
#include "converter/formats/onnx/onnx_writer.h"
#include "converter/verify/verify.h"

namespace qconv {
namespace {

absl::StatusOr<FileEntry> EntryOf(const Yaml& yaml) {
  ABSL_ASSIGN_OR_RETURN(const QuantState state, ParseState(yaml));
  FileEntry entry{.name = yaml.key()};
  if (const Encoding* grid = state.encoding()) {
    entry.form = grid->WithRounding(Rounding::kHalfUp);
    if (yaml.Find("axis")) entry.stated_axis = grid->granularity().axis;
  } else if (state.unspecified()) {
    entry.form = *state.unspecified();
  } else {
    entry.form = std::get<KeepFloat>(state.form);
  }
  return entry;
}

// The file is never committed, so it leaves nothing behind.
absl::StatusOr<std::unique_ptr<AtomicFile>> Draft(const Model& model) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return BadInput("there is no folder for temporary files; set TMPDIR to one");
  ABSL_ASSIGN_OR_RETURN(auto file, AtomicFile::Create(folder / "qconv_draft.onnx"));
  ABSL_RETURN_IF_ERROR(WriteOnnx(model, *file).status());
  return file;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Workbench>> Workbench::Load(const std::string& graph,
                                                           const Yaml* encodings, int opset) {
  auto bench = std::make_unique<Workbench>();
  ABSL_ASSIGN_OR_RETURN(bench->model, ParseOnnxGraph(graph, opset));
  ABSL_RETURN_IF_ERROR(LiftQdq(bench->ops, bench->graph(), bench->entries));
  std::vector<FileEntry> file;
  for (const Yaml& item :
       encodings ? std::span<const Yaml>(encodings->children()) : std::span<const Yaml>()) {
    ABSL_ASSIGN_OR_RETURN(file.emplace_back(), EntryOf(item));
  }
  ABSL_RETURN_IF_ERROR(
      BindEntries(file, bench->ops, bench->graph(), bench->entries, bench->journal.diagnostics));
  bench->input = bench->graph();
  return bench;
}

absl::StatusOr<std::unique_ptr<Workbench>> Workbench::Load(const std::string& graph,
                                                           const std::string& encodings) {
  ABSL_ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Parse(encodings, "encodings"));
  return Load(graph, &yaml);
}

absl::StatusOr<Verification> Workbench::VerifyAs(const Model& written) const {
  ABSL_ASSIGN_OR_RETURN(const auto file, Draft(written));
  return Verify(
      {input, input, model.graph, journal, entries, {file->draft_path()}, ops, profile.ties()});
}

absl::StatusOr<std::string> Serialize(const Model& model) {
  ABSL_ASSIGN_OR_RETURN(const auto file, Draft(model));
  ABSL_ASSIGN_OR_RETURN(const auto mapped, MappedFile::Open(file->draft_path()));
  return std::string(mapped->bytes());
}

}  // namespace qconv
