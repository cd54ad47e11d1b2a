#include "converter/formats/onnx/node_syntax.h"

#include <exception>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_attribute.h"
#include "converter/formats/onnx/onnx_schema.h"

// ONNX's parser has a keyword of this name, and an earlier source of the batch may bring the macro.
#undef MAP_TYPE
#include "onnx/defs/parser.h"
#include "onnx/onnx_pb.h"

namespace qconv {
namespace {

absl::StatusOr<NodeText> ImportNodeText(const onnx::NodeProto& proto) {
  Node node{.op = proto.op_type(), .domain = proto.domain()};
  if (node.domain.empty() && !HasSchema(node)) return BadInput("ONNX has no op ", Quoted(node.op));
  FillDefaults(node);
  NodeText text{node.op,
                node.domain,
                {proto.input().begin(), proto.input().end()},
                {proto.output().begin(), proto.output().end()},
                node.attributes};
  ExternalData none;
  for (const auto& attribute : proto.attribute()) {
    if (attribute.has_ref_attr_name()) {
      text.references[attribute.name()] = attribute.ref_attr_name();
      text.attributes.erase(attribute.name());
    } else {
      ABSL_ASSIGN_OR_RETURN(text.attributes[attribute.name()], ImportAttribute(attribute, none));
    }
  }
  return text;
}

}  // namespace

absl::StatusOr<std::vector<NodeText>> ParseNodes(const std::string& text) {
  const std::string braced = absl::StrCat("{", text, "\n}");
  onnx::NodeList protos;
  try {
    onnx::OnnxParser parser(braced.c_str());
    const auto parsed = parser.Parse(protos);
    if (!parsed.IsOK()) return BadInput(parsed.ErrorMessage());
    if (!parser.EndOfInput()) return BadInput("there is a stray '}'");
  } catch (const std::exception& error) {
    return BadInput("not ONNX's text syntax: ", error.what());
  }
  std::vector<NodeText> nodes;
  for (const onnx::NodeProto& proto : protos) {
    ABSL_ASSIGN_OR_RETURN(nodes.emplace_back(), ImportNodeText(proto));
  }
  return nodes;
}

}  // namespace qconv
