#ifndef QCONV_FORMATS_ONNX_ONNX_TENSOR_H_
#define QCONV_FORMATS_ONNX_ONNX_TENSOR_H_

#include <cstdint>
#include <string>

#include "converter/formats/onnx/external_data.h"
#include "converter/formats/onnx/onnx_fwd.h"
#include "converter/ir/constant.h"
#include "converter/ir/tensor_type.h"

namespace qconv {

// A payload in a file is checked for size now, and read when it is needed.
absl::StatusOr<Constant> ImportTensor(const onnx::TensorProto& proto, ExternalData& external);

// Sets the type and the shape.
void ExportTensorHeader(const Constant& constant, onnx::TensorProto& proto);
// Sets the numbers too.
absl::Status ExportTensor(const Constant& constant, onnx::TensorProto& proto);

// The size and content of raw_data, in which 2- and 4-bit codes are packed.
int64_t PayloadSize(DType dtype, const Shape& shape);
Tensor Payload(const Tensor& tensor);

TensorType ImportType(const onnx::TypeProto& proto);
void ExportType(const TensorType& type, onnx::TypeProto& proto);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_ONNX_TENSOR_H_
