#include "converter/formats/onnx/function_expansion.h"

#include <cstddef>
#include <exception>
#include <string>

#include "converter/formats/onnx/graph_importer.h"
#include "converter/formats/onnx/onnx_attribute.h"
#include "converter/formats/onnx/onnx_schema.h"
#include "converter/formats/onnx/onnx_tensor.h"
#include "onnx/defs/schema.h"
#include "onnx/inliner/inliner.h"

namespace qconv {
namespace {

const onnx::OpSchema* SchemaOf(const Node& node) {
  return HasSchema(node) ? onnx::OpSchemaRegistry::Schema(node.op, NewestOpset()) : nullptr;
}

// A graph of this one node.
absl::Status Wrap(const Node& node, const std::vector<TensorType>& inputs, onnx::GraphProto& graph,
                  std::vector<onnx::TypeProto>& types) {
  onnx::NodeProto& call = *graph.add_node();
  ABSL_RETURN_IF_ERROR(ExportOp(node, call));
  types.resize(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    call.add_input(node.has_input(i) ? absl::StrCat("input ", i) : "");
    if (!node.has_input(i)) continue;
    ExportType(inputs[i], types[i]);
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(absl::StrCat("input ", i));
    *input.mutable_type() = types[i];
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    call.add_output(node.outputs[i] == ValueId::kNone ? "" : absl::StrCat("output ", i));
    if (node.outputs[i] != ValueId::kNone) graph.add_output()->set_name(absl::StrCat("output ", i));
  }
  return absl::OkStatus();
}

}  // namespace

bool IsFunction(const Node& node) {
  const onnx::OpSchema* schema = SchemaOf(node);
  return schema != nullptr && node.bodies().empty() &&
         (schema->HasFunction() || schema->HasContextDependentFunction());
}

absl::StatusOr<Graph> ExpandFunction(const Node& node, const std::vector<TensorType>& inputs) {
  constexpr const char* kDomain = "expanded";
  const onnx::OpSchema& schema = *SchemaOf(node);
  onnx::ModelProto model;
  std::vector<onnx::TypeProto> types;
  ABSL_RETURN_IF_ERROR(Wrap(node, inputs, *model.mutable_graph(), types));
  onnx::NodeProto& call = *model.mutable_graph()->mutable_node(0);
  onnx::FunctionProto& function = *model.add_functions();
  int64_t opset = schema.SinceVersion();
  try {
    if (!schema.HasContextDependentFunction()) {
      function = *schema.GetFunction();
    } else if (!schema.BuildContextDependentFunction(
                   onnx::FunctionBodyBuildContextImpl(call, types), function)) {
      return Unsupported("this form of ", node.op, " is not supported");
    }
    for (const auto& import : function.opset_import()) {
      if (import.domain().empty()) opset = import.version();
    }
    function.set_domain(kDomain);
    call.set_domain(kDomain);
    *model.mutable_opset_import() = function.opset_import();
    onnx::inliner::InlineLocalFunctions(model);
  } catch (const std::exception& error) {
    return Unsupported("this form of ", node.op, " is not supported: ", error.what());
  }
  ExternalData none;
  return ImportGraph(model.graph(), opset, {}, none);
}

}  // namespace qconv
