#ifndef QCONV_FORMATS_ONNX_ONNX_WRITER_H_
#define QCONV_FORMATS_ONNX_ONNX_WRITER_H_

#include <memory>

#include "converter/base/atomic_file.h"
#include "converter/base/progress.h"
#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

struct WriteOptions {
  bool external_data = false;  // also for a model that protobuf could hold
  int threads = 1;
  Progress progress;
};

struct WrittenOnnx {
  int opset = 0;
  std::unique_ptr<AtomicFile> data;  // the draft of its external data, if it has any
};

// Writes the model's nodes as they are, ignoring quantization states, at the lowest opset that
// holds them. The structure has passed ONNX's checker. Weights are materialised one at a time.
// The same model gives the same bytes.
absl::StatusOr<WrittenOnnx> WriteOnnx(const Model& model, AtomicFile& file,
                                      const WriteOptions& options = {});

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_ONNX_WRITER_H_
