#include "converter/driver/case_folder.h"

#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

#include "converter/driver/model_files.h"
#include "converter/formats/numpy/npz_writer.h"

namespace qconv {

absl::Status CheckFolderIsFree(const std::string& folder) {
  std::error_code error;
  if (std::filesystem::is_directory(folder, error) && !std::filesystem::is_empty(folder, error))
    return BadInput(folder, ": this folder is not empty; name a new or an empty one");
  return absl::OkStatus();
}

std::string CaseFolder::Path(std::string_view name) const {
  return std::filesystem::path(folder) / name;
}

std::vector<std::string> CaseFolder::Files() const {
  std::vector files = {Path("model.onnx"), Path("inputs.npz"), Path("expected.npz")};
  if (has_encodings) files.insert(files.begin() + 1, Path("model.encodings"));
  return files;
}

absl::Status CaseFolder::Make() const {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? BadInput(folder, ": cannot make this folder: ", error.message())
               : absl::OkStatus();
}

absl::StatusOr<std::string> CaseFolder::Write(Model model, const std::vector<Tensors>& inputs,
                                              const std::vector<Tensors>& expected,
                                              const OpRegistry& ops,
                                              std::vector<std::string> others) const {
  const Graph graph = model.graph;
  ABSL_ASSIGN_OR_RETURN(
      ModelFiles files,
      ModelFiles::Create(Path("model.onnx"), has_encodings ? Path("model.encodings") : "",
                         std::move(others)));
  ABSL_ASSIGN_OR_RETURN(const ModelFiles::Written written, files.Write(std::move(model), ops, {}));
  std::vector<std::unique_ptr<AtomicFile>> arrays;
  if (!inputs.empty() && !graph.inputs().empty()) {
    ABSL_ASSIGN_OR_RETURN(arrays.emplace_back(),
                          DraftNpz(Path("inputs.npz"), graph.NamesOf(graph.inputs()), inputs));
    ABSL_ASSIGN_OR_RETURN(arrays.emplace_back(),
                          DraftNpz(Path("expected.npz"), graph.NamesOf(graph.outputs()), expected));
  }
  ABSL_RETURN_IF_ERROR(files.Commit());
  for (const auto& file : arrays) ABSL_RETURN_IF_ERROR(file->Commit());
  return written.data_file;
}

}  // namespace qconv
