#include "converter/formats/onnx/onnx_schema.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_attribute.h"
#include "converter/formats/onnx/onnx_tensor.h"
#include "onnx/defs/schema.h"
#include "onnx/shape_inference/implementation.h"

namespace qconv {
namespace {

using onnx::OpSchema;

const OpSchema* SchemaOf(const Node& node, int opset) {
  if (!node.domain.empty()) return nullptr;
  const OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op, opset);
  return schema != nullptr && !schema->Deprecated() ? schema : nullptr;
}

std::optional<Attribute> DefaultOf(const OpSchema::Attribute& attribute) {
  if (attribute.default_value.type() == onnx::AttributeProto::UNDEFINED) return std::nullopt;
  ExternalData none;
  const absl::StatusOr<Attribute> imported = ImportAttribute(attribute.default_value, none);
  return imported.ok() ? std::optional<Attribute>(*imported) : std::nullopt;
}

// "seq(tensor(float))". Empty for maps and sparse tensors, which no opset treats differently.
std::string SchemaName(const onnx::TypeProto& type) {
  if (type.has_sequence_type()) {
    return absl::StrCat("seq(", SchemaName(type.sequence_type().elem_type()), ")");
  }
  if (type.has_optional_type()) {
    return absl::StrCat("optional(", SchemaName(type.optional_type().elem_type()), ")");
  }
  if (!type.has_tensor_type()) return "";
  return absl::StrCat(
      "tensor(",
      absl::AsciiStrToLower(onnx::TensorProto::DataType_Name(type.tensor_type().elem_type())), ")");
}

// Whether each value has a type that its formal parameter takes. The last may be variadic.
bool TypesFit(const Graph& graph, std::span<const ValueId> ids,
              const std::vector<OpSchema::FormalParameter>& formals) {
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == ValueId::kNone) continue;
    const TensorType& type = graph.value(ids[i]).type;
    if (type.dtype == DType::kUnknown && type.opaque.empty()) continue;
    onnx::TypeProto proto;
    ExportType(type, proto);
    const auto& allowed = formals[std::min(i, formals.size() - 1)].GetTypes();
    const std::string name = SchemaName(proto);
    if (!name.empty() &&
        std::ranges::none_of(allowed, [&](onnx::DataType other) { return *other == name; })) {
      return false;
    }
  }
  return true;
}

std::vector<TensorType> BodyOutputs(const Graph& body) {
  std::vector<TensorType> types;
  for (const ValueId id : body.outputs()) types.push_back(body.value(id).type);
  return types;
}

// A result has the type of the body's, and a known shape only where both branches of an If agree.
absl::StatusOr<std::vector<TensorType>> InferControlFlow(const Node& node) {
  const std::vector<Body> bodies = node.bodies();
  std::vector<TensorType> types = BodyOutputs(*bodies.front());
  const std::vector<TensorType> others = BodyOutputs(*bodies.back());
  if (node.Is("Loop") && !types.empty()) types.erase(types.begin());  // the condition
  if (types.size() != node.outputs.size() || others.size() < types.size()) {
    return ModelFault("its body does not give one result for each output");
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (!node.Is("If") || types[i] != others[i]) {
      types[i] = {.dtype = types[i].dtype, .opaque = types[i].opaque};
    }
  }
  return types;
}

// A node and its inputs, as ONNX's inference wants them. Inputs are named by position.
struct InferenceJob {
  onnx::NodeProto node;
  std::vector<onnx::TypeProto> types;
  std::vector<onnx::TensorProto> tensors;
  std::unordered_map<std::string, onnx::TypeProto*> type_by_name;
  std::unordered_map<std::string, const onnx::TensorProto*> tensor_by_name;
  bool types_known = true;

  absl::Status Fill(const Node& source, const std::vector<InferenceInput>& inputs) {
    ABSL_RETURN_IF_ERROR(ExportOp(source, node));
    for (size_t i = 0; i < source.outputs.size(); ++i) node.add_output(absl::StrCat("output ", i));
    types.resize(inputs.size());
    tensors.resize(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::string name = source.has_input(i) ? absl::StrCat("input ", i) : "";
      node.add_input(name);
      if (name.empty()) continue;
      types_known &= inputs[i].type.dtype != DType::kUnknown || !inputs[i].type.opaque.empty();
      ExportType(inputs[i].type, types[i]);
      type_by_name[name] = &types[i];
      if (!inputs[i].numbers) continue;
      ABSL_RETURN_IF_ERROR(ExportTensor(Constant(*inputs[i].numbers), tensors[i]));
      tensor_by_name[name] = &tensors[i];
    }
    return absl::OkStatus();
  }
};

absl::StatusOr<std::vector<TensorType>> RunInference(const OpSchema& schema, InferenceJob& job) {
  const onnx::ShapeInferenceOptions options;
  const std::unordered_map<std::string, const onnx::SparseTensorProto*> no_sparse_tensors;
  onnx::shape_inference::InferenceContextImpl context(
      job.node, job.type_by_name, job.tensor_by_name, no_sparse_tensors, options);
  if (schema.has_type_and_shape_inference_function()) {
    schema.GetTypeAndShapeInferenceFunction()(context);
  }
  schema.CheckInputOutputType(context);
  std::vector<TensorType> types;
  for (size_t i = 0; i < context.getNumOutputs(); ++i) {
    for (const auto& dim : context.getOutputType(i)->tensor_type().shape().dim()) {
      if (dim.dim_value() < 0) {
        return ModelFault("its output would have the size ", dim.dim_value());
      }
    }
    types.push_back(ImportType(*context.getOutputType(i)));
  }
  return types;
}

// ONNX's own check lets an empty name pass among variadic parameters.
bool OmitsRequired(std::span<const ValueId> ids,
                   const std::vector<OpSchema::FormalParameter>& formals) {
  for (size_t i = 0; i < ids.size() && !formals.empty(); ++i) {
    const bool optional =
        formals[std::min(i, formals.size() - 1)].GetOption() == OpSchema::Optional;
    if (ids[i] == ValueId::kNone && !optional) return true;
  }
  return false;
}

// ONNX's inference divides by these without looking.
absl::Status CheckDivisors(const Node& node) {
  for (const std::string_view name :
       {"strides", "dilations", "kernel_shape", "group", "blocksize"}) {
    const auto* single = node.Find<int64_t>(name);
    const std::vector<int64_t> numbers = single ? std::vector<int64_t>{*single} : node.Ints(name);
    if (std::ranges::any_of(numbers, [](int64_t number) { return number < 1; })) {
      return ModelFault("its attribute ", Quoted(name), " must be positive");
    }
  }
  return absl::OkStatus();
}

}  // namespace

int NewestOpset() {
  return onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
}

bool HasSchema(const Node& node) { return SchemaOf(node, NewestOpset()) != nullptr; }

std::vector<std::string> StandardOps() {
  std::vector<std::string> ops;
  for (const OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas()) {
    if (schema.domain().empty()) ops.push_back(schema.Name());
  }
  std::ranges::sort(ops);
  return ops;
}

bool HasAttribute(const std::string& op, const std::string& attribute) {
  const OpSchema* schema = SchemaOf({.op = op}, NewestOpset());
  return schema != nullptr && schema->attributes().contains(attribute);
}

void FillDefaults(Node& node) {
  const OpSchema* schema = SchemaOf(node, NewestOpset());
  if (schema == nullptr) return;
  for (const auto& [name, formal] : schema->attributes()) {
    if (const std::optional<Attribute> fallback = DefaultOf(formal)) {
      node.attributes.emplace(name, *fallback);
    }
  }
}

absl::StatusOr<std::vector<TensorType>> InferOutputs(const Node& node,
                                                     const std::vector<InferenceInput>& inputs) {
  if (node.Is(kRequantize)) {
    if (inputs.size() != 1 || !node.has_input(0) || node.outputs.size() != 1)
      return ModelFault("it takes one input");
    return std::vector<TensorType>{inputs[0].type};
  }
  const auto* constant = node.Find<Constant>("value");
  if (node.Is("Constant") && constant && node.outputs.size() == 1) {
    return std::vector<TensorType>{{constant->dtype(), constant->shape()}};
  }
  const OpSchema* schema = SchemaOf(node, NewestOpset());
  if (schema == nullptr) return std::vector<TensorType>(node.outputs.size());
  if (OmitsRequired(node.inputs(), schema->inputs()) ||
      (node.bodies().empty() && OmitsRequired(node.outputs, schema->outputs()))) {
    return ModelFault("it leaves out an input or an output that is not optional");
  }
  ABSL_RETURN_IF_ERROR(CheckDivisors(node));
  InferenceJob job;
  ABSL_RETURN_IF_ERROR(job.Fill(node, inputs));
  try {
    schema->Verify(job.node);
    if (!node.bodies().empty()) return InferControlFlow(node);
    if (!job.types_known) return std::vector<TensorType>(node.outputs.size());
    return RunInference(*schema, job);
  } catch (const std::exception& error) {
    return ModelFault("it breaks ONNX's definition of ", node.op, ": ", error.what());
  }
}

absl::StatusOr<std::vector<TensorType>> InferOutputs(const Graph& graph, const Node& node) {
  std::vector<InferenceInput> inputs;
  for (const ValueId id : node.inputs()) {
    inputs.push_back(
        {id == ValueId::kNone ? TensorType{} : graph.value(id).type, graph.SmallConstant(id)});
  }
  return InferOutputs(node, inputs);
}

bool FitToOpset(const Graph& graph, Node& node, int opset) {
  const OpSchema* schema = SchemaOf(node, opset);
  if (schema == nullptr) return false;
  for (const auto& [name, formal] : SchemaOf(node, NewestOpset())->attributes()) {
    const auto given = node.attributes.find(name);
    if (given == node.attributes.end() || schema->attributes().contains(name)) continue;
    const std::optional<Attribute> fallback = DefaultOf(formal);
    if (!fallback || !SameAttribute(*fallback, given->second)) return false;
    node.attributes.erase(given);
  }
  return std::ssize(node.inputs()) <= schema->max_input() &&
         std::ssize(node.outputs) <= schema->max_output() &&
         TypesFit(graph, node.inputs(), schema->inputs()) &&
         TypesFit(graph, node.outputs, schema->outputs());
}

}  // namespace qconv
