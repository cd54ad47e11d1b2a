#include "converter/driver/model_files.h"

#include <optional>
#include <string>
#include <utility>

#include "converter/emit/overrides_form.h"
#include "converter/formats/onnx_writer.h"

namespace qconv {

absl::StatusOr<ModelFiles> ModelFiles::Create(const std::string& model,
                                              const std::string& encodings) {
  ModelFiles files;
  ABSL_ASSIGN_OR_RETURN(files.model_, AtomicFile::Create(model));
  ABSL_ASSIGN_OR_RETURN(files.encodings_,
                        encodings.empty() ? nullptr : AtomicFile::Create(encodings));
  return files;
}

absl::StatusOr<ModelFiles::Written> ModelFiles::Write(Model model, const OpRegistry& ops,
                                                      Interface interface,
                                                      std::optional<EncodingsVersion> version) {
  Written written;
  model = encodings_ ? OverridesForm(std::move(model)) : QdqForm(model, interface);
  if (encodings_) {
    ABSL_ASSIGN_OR_RETURN(const EncodingsText text, EncodingsFileOf(model.graph, ops, version));
    written.encodings_version = text.version;
    ABSL_RETURN_IF_ERROR(encodings_->Append(text.json));
  }
  ABSL_ASSIGN_OR_RETURN(written.opset, WriteOnnx(model, *model_));
  return written;
}

absl::Status ModelFiles::Commit() {
  if (encodings_) ABSL_RETURN_IF_ERROR(encodings_->Commit());
  return model_->Commit();
}

}  // namespace qconv
