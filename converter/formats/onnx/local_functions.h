#ifndef QCONV_FORMATS_ONNX_LOCAL_FUNCTIONS_H_
#define QCONV_FORMATS_ONNX_LOCAL_FUNCTIONS_H_

#include "converter/base/status.h"
#include "converter/formats/onnx/onnx_fwd.h"

namespace qconv {

// Puts each local function's nodes in the place of its calls, unless they would be too many.
absl::Status InlineLocalFunctions(onnx::ModelProto& model);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_LOCAL_FUNCTIONS_H_
