#ifndef QCONV_FORMATS_ONNX_ONNX_ATTRIBUTE_H_
#define QCONV_FORMATS_ONNX_ONNX_ATTRIBUTE_H_

#include <string>

#include "converter/formats/onnx/external_data.h"
#include "converter/formats/onnx/onnx_fwd.h"
#include "converter/ir/node.h"

namespace qconv {

// Bodies are left to the callers, who know the enclosing scope.
absl::StatusOr<Attribute> ImportAttribute(const onnx::AttributeProto& proto,
                                          ExternalData& external);
absl::Status ExportAttribute(const std::string& name, const Attribute& attribute,
                             onnx::AttributeProto& proto);

// A node's op and all its attributes, without its inputs and outputs.
absl::Status ExportOp(const Node& node, onnx::NodeProto& proto);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_ONNX_ATTRIBUTE_H_
