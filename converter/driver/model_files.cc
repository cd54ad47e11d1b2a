#include "converter/driver/model_files.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "converter/base/joint_commit.h"
#include "converter/emit/interface_casts.h"
#include "converter/emit/overrides_form.h"
#include "converter/formats/data_file.h"

namespace qconv {

absl::StatusOr<ModelFiles> ModelFiles::Create(const std::string& model,
                                              const std::string& encodings,
                                              std::vector<std::string> others) {
  ABSL_RETURN_IF_ERROR(TidyInterruptedCommit(model));
  ModelFiles files;
  files.others_ = std::move(others);
  ABSL_ASSIGN_OR_RETURN(files.model_, AtomicFile::Create(model));
  ABSL_ASSIGN_OR_RETURN(files.encodings_,
                        encodings.empty() ? nullptr : AtomicFile::Create(encodings));
  return files;
}

absl::StatusOr<ModelFiles::Written> ModelFiles::Write(Model model, const OpRegistry& ops,
                                                      const Options& options) {
  Written written;
  ABSL_ASSIGN_OR_RETURN(model, WithInterfaceCasts(std::move(model), options.interface));
  model = encodings_ ? OverridesForm(std::move(model)) : QdqForm(model, options.interface);
  if (encodings_) {
    ABSL_ASSIGN_OR_RETURN(written.encodings_version,
                          WriteEncodings(model.graph, ops, options.encodings_version, *encodings_));
  }
  ABSL_ASSIGN_OR_RETURN(WrittenOnnx onnx, WriteOnnx(model, *model_, options));
  written.opset = onnx.opset;
  data_ = std::move(onnx.data);
  if (data_) written.data_file = data_->path();
  ABSL_RETURN_IF_ERROR(CheckNoOverwrite({written.data_file}, others_));
  return written;
}

Drafts ModelFiles::drafts() const {
  Drafts drafts{model_->draft_path(), encodings_ ? encodings_->draft_path() : ""};
  if (data_) drafts.data[std::filesystem::path(data_->path()).filename()] = data_->draft_path();
  return drafts;
}

absl::Status ModelFiles::Commit() {
  std::vector<AtomicFile*> named = {model_.get()};
  if (encodings_) named.push_back(encodings_.get());
  // The old model does not read this name, unless the content is the same.
  if (data_) ABSL_RETURN_IF_ERROR(data_->Commit());
  ABSL_RETURN_IF_ERROR(CommitTogether(named));
  RemoveOldData();
  return absl::OkStatus();
}

void ModelFiles::RemoveOldData() const {
  for (const std::string& path : DataFilesOf(model_->path())) {
    const auto is_it = [&](const std::string& other) { return IsSameFile(path, other); };
    if (std::ranges::any_of(others_, is_it) || (data_ && is_it(data_->path()))) continue;
    std::error_code ignored;  // the new model is whole either way
    std::filesystem::remove(path, ignored);
  }
}

}  // namespace qconv
