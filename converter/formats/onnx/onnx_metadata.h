#ifndef QCONV_FORMATS_ONNX_ONNX_METADATA_H_
#define QCONV_FORMATS_ONNX_ONNX_METADATA_H_

#include <string>
#include <string_view>

#include "converter/ir/graph.h"

namespace qconv {

// One of a model's metadata_props. Empty if it is absent.
std::string MetadataOf(const Model& model, std::string_view key);

// An empty value removes it.
void SetMetadata(Model& model, std::string_view key, std::string_view value);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_ONNX_METADATA_H_
