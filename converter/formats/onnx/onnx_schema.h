#ifndef QCONV_FORMATS_ONNX_ONNX_SCHEMA_H_
#define QCONV_FORMATS_ONNX_ONNX_SCHEMA_H_

#include <optional>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// What ONNX's own op definitions say about a node.

inline constexpr int kOldestOpset = 7;
int NewestOpset();

// Whether the node is an op of the standard domain that ONNX defines.
bool HasSchema(const Node& node);

std::vector<std::string> StandardOps();
bool HasAttribute(const std::string& op, const std::string& attribute);

// Adds each attribute that has a default and is absent.
void FillDefaults(Node& node);

// What inference may know of one input.
struct InferenceInput {
  TensorType type;
  std::optional<Tensor> numbers;
};

// The type of each output, as far as it follows from the inputs; nothing is known of the outputs
// of an op without a schema. Fails if the node breaks its op's definition.
absl::StatusOr<std::vector<TensorType>> InferOutputs(const Node& node,
                                                     const std::vector<InferenceInput>& inputs);
absl::StatusOr<std::vector<TensorType>> InferOutputs(const Graph& graph, const Node& node);

// Removes the attributes that `opset` lacks and that hold their defaults. Returns whether the op
// then exists at `opset` with the node's attributes, inputs and types.
bool FitToOpset(const Graph& graph, Node& node, int opset);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_ONNX_SCHEMA_H_
