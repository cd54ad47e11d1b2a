#ifndef QCONV_FORMATS_SDK_NET_JSON_H_
#define QCONV_FORMATS_SDK_NET_JSON_H_

#include <string>
#include <vector>

#include "converter/formats/aimet/encodings_reader.h"

namespace qconv {

// The `_net.json` that Qualcomm's converter writes beside a model, and the graph that ONNX
// Runtime's QNN provider dumps in the same form.

bool IsNetJson(const std::string& text);

// An entry for each fixed-point or float tensor. Weights are stored transposed, so none states an
// axis.
absl::StatusOr<std::vector<FileEntry>> ParseNetJson(const std::string& text);

}  // namespace qconv

#endif  // QCONV_FORMATS_SDK_NET_JSON_H_
