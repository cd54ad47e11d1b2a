#ifndef QCONV_FORMATS_ONNX_FUNCTION_EXPANSION_H_
#define QCONV_FORMATS_ONNX_FUNCTION_EXPANSION_H_

#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// Whether ONNX defines the node's op as a function of other ops.
bool IsFunction(const Node& node);

// That function's graph, for inputs of these types. It takes the inputs, and gives the outputs,
// that the node does not omit.
absl::StatusOr<Graph> ExpandFunction(const Node& node, const std::vector<TensorType>& inputs);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_FUNCTION_EXPANSION_H_
