#ifndef QCONV_FORMATS_ONNX_DATA_FILE_H_
#define QCONV_FORMATS_ONNX_DATA_FILE_H_

#include <memory>
#include <string>
#include <string_view>

#include "converter/base/atomic_file.h"

namespace qconv {

// The external data of a model that qconv writes: `fixed.onnx.1a2b3c4d.data`, with a checksum of
// its content. So new data never takes the name of old, and the rename of the model is the one
// step that replaces both. Old data is never removed, since a copy of the old model may read it.
class DataFileWriter {
 public:
  static absl::StatusOr<DataFileWriter> Create(const std::string& model_path);

  // Returns the offset, which is aligned so that a reader can map the payload.
  absl::StatusOr<int64_t> Append(std::string_view payload);

  // The draft, under its name.
  std::unique_ptr<AtomicFile> Finish() &&;

 private:
  std::string model_path_;
  std::unique_ptr<AtomicFile> file_;
  uint32_t checksum_ = 0;
};

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_DATA_FILE_H_
