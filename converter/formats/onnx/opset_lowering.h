#ifndef QCONV_FORMATS_ONNX_OPSET_LOWERING_H_
#define QCONV_FORMATS_ONNX_OPSET_LOWERING_H_

#include <optional>

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// The node as `opset` spells it, or nothing if that opset cannot hold it.
std::optional<Node> LowerNode(const Graph& graph, Node node, int opset);

// The lowest opset that holds every node, from 13 up: the first with per-channel Q/DQ.
absl::StatusOr<int> LowestOpset(const Model& model);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_OPSET_LOWERING_H_
