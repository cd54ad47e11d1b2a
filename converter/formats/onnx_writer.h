#ifndef QCONV_FORMATS_ONNX_WRITER_H_
#define QCONV_FORMATS_ONNX_WRITER_H_

#include "converter/base/atomic_file.h"
#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// Writes the model's nodes as they are, ignoring quantization states, at the lowest opset that
// holds them, and returns that opset. The structure has passed ONNX's checker. Weights are
// materialised one at a time. The same model gives the same bytes.
absl::StatusOr<int> WriteOnnx(const Model& model, AtomicFile& file);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_WRITER_H_
