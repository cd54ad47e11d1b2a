#ifndef QCONV_FORMATS_ONNX_EXTERNAL_DATA_H_
#define QCONV_FORMATS_ONNX_EXTERNAL_DATA_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "converter/base/mapped_file.h"
#include "converter/base/status.h"

namespace qconv {

// Where to read locations whose files do not have their names yet.
using DataDrafts = std::map<std::string, std::string>;

// Opens, once each, the files that hold a model's weights.
class ExternalData {
 public:
  // With no model, every location is refused.
  ExternalData() = default;
  ExternalData(std::string model_path, std::shared_ptr<const MappedFile> model, DataDrafts drafts);

  // A location that leaves the model's folder is refused: a model must not read other files.
  absl::StatusOr<std::shared_ptr<const MappedFile>> Open(const std::string& location);

  // The files opened so far, beside the model itself.
  const std::vector<std::string>& paths() const { return paths_; }

 private:
  std::string model_path_;
  DataDrafts drafts_;
  std::map<std::string, std::shared_ptr<const MappedFile>> files_;
  std::vector<std::string> paths_;
};

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_EXTERNAL_DATA_H_
