#ifndef QCONV_DRIVER_MODEL_FILES_H_
#define QCONV_DRIVER_MODEL_FILES_H_

#include <memory>
#include <optional>
#include <string>

#include "converter/base/atomic_file.h"
#include "converter/emit/encodings_file.h"
#include "converter/emit/qdq_form.h"

namespace qconv {

// The drafts of a model, and of its encodings if they go in a file of their own.
class ModelFiles {
 public:
  // An empty `encodings` asks for the QDQ form.
  static absl::StatusOr<ModelFiles> Create(const std::string& model, const std::string& encodings);

  struct Written {
    int opset = 0;
    std::optional<EncodingsVersion> encodings_version;
  };
  absl::StatusOr<Written> Write(Model model, const OpRegistry& ops,
                                Interface interface = Interface::kReals,
                                std::optional<EncodingsVersion> version = std::nullopt);

  std::string model_draft() const { return model_->draft_path(); }
  std::string encodings_draft() const { return encodings_ ? encodings_->draft_path() : ""; }

  absl::Status Commit();

 private:
  std::unique_ptr<AtomicFile> model_;
  std::unique_ptr<AtomicFile> encodings_;
};

}  // namespace qconv

#endif  // QCONV_DRIVER_MODEL_FILES_H_
