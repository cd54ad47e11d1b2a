#include "converter/formats/onnx/onnx_attribute.h"

#include <cstdint>
#include <variant>
#include <vector>

#include "converter/formats/onnx/onnx_tensor.h"
#include "onnx/onnx_pb.h"

namespace qconv {

using onnx::AttributeProto;

absl::StatusOr<Attribute> ImportAttribute(const AttributeProto& proto, ExternalData& external) {
  switch (proto.type()) {
    case AttributeProto::INT:
      return Attribute(proto.i());
    case AttributeProto::FLOAT:
      return Attribute(proto.f());
    case AttributeProto::STRING:
      return Attribute(proto.s());
    case AttributeProto::INTS:
      return std::vector<int64_t>(proto.ints().begin(), proto.ints().end());
    case AttributeProto::FLOATS:
      return std::vector<float>(proto.floats().begin(), proto.floats().end());
    case AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    case AttributeProto::TENSOR:
      return ImportTensor(proto.t(), external);
    // Such graphs could read outer tensors by name, behind the back of every pass.
    case AttributeProto::GRAPHS:
      return Unsupported("a list of subgraphs is not supported");
    default:
      return OpaqueAttribute{proto.SerializeAsString()};
  }
}

absl::Status ExportAttribute(const std::string& name, const Attribute& attribute,
                             AttributeProto& proto) {
  proto.set_name(name);
  if (const auto* integer = std::get_if<int64_t>(&attribute)) {
    proto.set_type(AttributeProto::INT);
    proto.set_i(*integer);
  } else if (const auto* real = std::get_if<float>(&attribute)) {
    proto.set_type(AttributeProto::FLOAT);
    proto.set_f(*real);
  } else if (const auto* text = std::get_if<std::string>(&attribute)) {
    proto.set_type(AttributeProto::STRING);
    proto.set_s(*text);
  } else if (const auto* integers = std::get_if<std::vector<int64_t>>(&attribute)) {
    proto.set_type(AttributeProto::INTS);
    proto.mutable_ints()->Assign(integers->begin(), integers->end());
  } else if (const auto* reals = std::get_if<std::vector<float>>(&attribute)) {
    proto.set_type(AttributeProto::FLOATS);
    proto.mutable_floats()->Assign(reals->begin(), reals->end());
  } else if (const auto* texts = std::get_if<std::vector<std::string>>(&attribute)) {
    proto.set_type(AttributeProto::STRINGS);
    proto.mutable_strings()->Assign(texts->begin(), texts->end());
  } else if (const auto* constant = std::get_if<Constant>(&attribute)) {
    proto.set_type(AttributeProto::TENSOR);
    return ExportTensor(*constant, *proto.mutable_t());
  } else if (const auto* opaque = std::get_if<OpaqueAttribute>(&attribute)) {
    if (!proto.ParseFromString(opaque->bytes)) return Bug("the attribute ", name, " is damaged");
  } else {
    proto.set_type(AttributeProto::GRAPH);
    proto.mutable_g();
  }
  return absl::OkStatus();
}

absl::Status ExportOp(const Node& node, onnx::NodeProto& proto) {
  proto.set_op_type(node.op);
  for (const auto& [name, attribute] : node.attributes) {
    ABSL_RETURN_IF_ERROR(ExportAttribute(name, attribute, *proto.add_attribute()));
  }
  return absl::OkStatus();
}

}  // namespace qconv
