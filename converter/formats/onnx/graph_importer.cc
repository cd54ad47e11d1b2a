#include "converter/formats/onnx/graph_importer.h"

#include <cstddef>
#include <memory>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_attribute.h"
#include "converter/formats/onnx/onnx_schema.h"
#include "converter/formats/onnx/onnx_tensor.h"
#include "converter/formats/onnx/opset_upgrade.h"
#include "converter/ir/structure.h"
#include "onnx/onnx_pb.h"

namespace qconv {
namespace {

// What all graphs of one model share.
struct ModelScope {
  int64_t opset;
  ExternalData& external;
  absl::flat_hash_set<std::string> names;

  std::string FreshName(std::string_view hint) {
    std::string name(hint);
    for (int suffix = 1; !names.insert(name).second; ++suffix) {
      name = absl::StrCat(hint, "_", suffix);
    }
    return name;
  }
};

void CollectNames(const onnx::GraphProto& proto, absl::flat_hash_set<std::string>& names) {
  for (const auto& input : proto.input()) names.insert(input.name());
  for (const auto& initializer : proto.initializer()) names.insert(initializer.name());
  for (const onnx::NodeProto& node : proto.node()) {
    names.insert(node.input().begin(), node.input().end());
    names.insert(node.output().begin(), node.output().end());
    for (const auto& attribute : node.attribute()) CollectNames(attribute.g(), names);
  }
}

// The names that a node's bodies read and do not define.
std::set<std::string> CapturedNames(const onnx::NodeProto& node) {
  std::set<std::string> captured;
  for (const auto& attribute : node.attribute()) {
    const onnx::GraphProto& body = attribute.g();
    std::set<std::string> read;
    for (const auto& output : body.output()) read.insert(output.name());
    for (const onnx::NodeProto& inner : body.node()) {
      read.insert(inner.input().begin(), inner.input().end());
      read.merge(CapturedNames(inner));
    }
    for (const auto& input : body.input()) read.erase(input.name());
    for (const auto& initializer : body.initializer()) read.erase(initializer.name());
    for (const onnx::NodeProto& inner : body.node()) {
      for (const std::string& output : inner.output()) read.erase(output);
    }
    captured.merge(read);
  }
  captured.erase("");
  return captured;
}

class GraphImporter {
 public:
  GraphImporter(const onnx::GraphProto& proto, ModelScope& scope) : proto_(proto), scope_(scope) {}

  // Each graph takes these steps in this order; a main graph has no captures, a body no shapes.
  void Capture(const Value& outer) {
    const ValueId id = graph_.AddValue(scope_.FreshName(outer.name), outer.type);
    graph_.AddCapture(id);
    captured_[outer.name] = id;
  }

  absl::Status DeclareInputs() {
    graph_.title = proto_.name();
    if (proto_.sparse_initializer_size() > 0) {
      return Unsupported("sparse initializers are not supported");
    }
    for (const onnx::TensorProto& tensor : proto_.initializer()) {
      ABSL_ASSIGN_OR_RETURN(const ValueId id, Define(tensor.name()));
      ABSL_ASSIGN_OR_RETURN(Constant constant,
                            Within(absl::StrCat("tensor ", Quoted(tensor.name())),
                                   ImportTensor(tensor, scope_.external)));
      graph_.SetConstant(id, std::move(constant));
    }
    for (const auto& input : proto_.input()) {
      // Old files list their weights among the inputs.
      const ValueId known = graph_.Find(input.name());
      if (known != ValueId::kNone && graph_.value(known).constant) continue;
      ABSL_ASSIGN_OR_RETURN(const ValueId id, Define(input.name()));
      graph_.SetType(id, ImportType(input.type()));
      ABSL_RETURN_IF_ERROR(CheckSize(id));
      graph_.AddInput(id);
    }
    return absl::OkStatus();
  }

  // A symbol that one given shape fixes is fixed in every input.
  absl::Status FixInputShapes(const InputShapes& shapes) {
    std::map<std::string, int64_t> size_of_symbol;
    for (const auto& [name, shape] : shapes) {
      const ValueId id = graph_.Find(name);
      if (id == ValueId::kNone || !graph_.value(id).is_input) {
        return BadInput("a shape is given for ", Quoted(name), ", but the inputs are ",
                        InputNames());
      }
      const TensorType declared = graph_.value(id).type;
      if (!declared.CompatibleWith({.shape = shape}) || !CheckShape(shape).ok()) {
        return BadInput("the input ", Quoted(name), " is ", declared.ToString(),
                        ", and cannot take the shape ", ToString(shape));
      }
      for (size_t i = 0; i < declared.symbols.size(); ++i) {
        size_of_symbol[declared.symbols[i]] = shape[i];
      }
      graph_.SetType(id, {declared.dtype, shape});
    }
    size_of_symbol.erase("");
    for (const ValueId id : graph_.inputs()) {
      const TensorType declared = graph_.value(id).type;
      Shape sizes;
      for (const std::string& symbol : declared.symbols) {
        sizes.push_back(size_of_symbol.contains(symbol) ? size_of_symbol[symbol] : kDynamic);
      }
      if (!sizes.empty()) graph_.SetType(id, declared.RefinedBy({.shape = sizes}));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Graph> Finish() && {
    for (const auto& info : proto_.value_info()) declared_[info.name()] = &info.type();
    for (const auto& info : proto_.output()) declared_[info.name()] = &info.type();
    // Files list nodes in any order. So connect bare nodes first, then complete them in order.
    for (const onnx::NodeProto& node : proto_.node()) ABSL_RETURN_IF_ERROR(Connect(node));
    ABSL_RETURN_IF_ERROR(CheckStructure(graph_));
    for (const NodeId id : graph_.Nodes()) {
      Node node = graph_.node(id);
      const std::string description = graph_.Describe(node);
      graph_.RemoveNode(id);
      ABSL_RETURN_IF_ERROR(
          Within(description, Complete(std::move(node), proto_.node(static_cast<int>(id)))));
    }
    for (const auto& output : proto_.output()) {
      const ValueId id = Lookup(output.name());
      if (id == ValueId::kNone) return BadInput("a graph output has no name");
      const TensorType declared = ImportType(output.type());
      const TensorType& inferred = graph_.value(id).type;
      if (declared.CompatibleWith(inferred)) graph_.SetType(id, declared.RefinedBy(inferred));
      graph_.AddOutput(id);
    }
    return std::move(graph_);
  }

 private:
  std::string InputNames() const {
    return absl::StrJoin(graph_.inputs(), ", ", [&](std::string* out, ValueId id) {
      absl::StrAppend(out, Quoted(graph_.value(id).name));
    });
  }

  absl::Status CheckSize(ValueId id) const {
    Shape sizes = graph_.value(id).type.shape.value_or(Shape());
    // A size that inference finds negative is left for the op to name when it runs.
    for (int64_t& size : sizes) size = std::max<int64_t>(size, 1);
    const absl::Status fits = CheckShape(sizes);
    return fits.ok() ? fits : Within(absl::StrCat("tensor ", Quoted(graph_.value(id).name)), fits);
  }

  ValueId Declare(const std::string& name) {
    const ValueId known = graph_.Find(name);
    return known != ValueId::kNone ? known : graph_.AddReservedValue(name);
  }

  absl::StatusOr<ValueId> Define(const std::string& name) {
    if (name.empty()) return BadInput("an input or an initializer has no name");
    if (!defined_.insert(name).second) {
      return ModelFault("the tensor ", Quoted(name), " is defined twice; give each its own name");
    }
    return Declare(name);
  }

  // A name that nothing defines becomes a dangling value.
  ValueId Lookup(const std::string& name) {
    if (name.empty()) return ValueId::kNone;
    const bool outer = !defined_.contains(name) && captured_.contains(name);
    return outer ? captured_[name] : Declare(name);
  }

  absl::Status Connect(const onnx::NodeProto& proto) {
    Node node{.op = proto.op_type(), .name = proto.name()};
    if (proto.domain() != "ai.onnx") node.domain = proto.domain();
    for (const std::string& name : proto.input()) node.operands.push_back(Lookup(name));
    while (!node.operands.empty() && node.operands.back() == ValueId::kNone) {
      node.operands.pop_back();
    }
    for (const std::string& name : CapturedNames(proto)) {
      node.operands.push_back(Lookup(name));
      ++node.capture_count;
    }
    for (const std::string& name : proto.output()) {
      ABSL_ASSIGN_OR_RETURN(node.outputs.emplace_back(),
                            name.empty() ? ValueId::kNone : Define(name));
    }
    while (!node.outputs.empty() && node.outputs.back() == ValueId::kNone) node.outputs.pop_back();
    if (node.outputs.empty()) return ModelFault(graph_.Describe(node), " has no output");
    graph_.AddNode(std::move(node));
    return absl::OkStatus();
  }

  absl::StatusOr<Attribute> ImportBody(const onnx::GraphProto& proto,
                                       const onnx::NodeProto& owner) {
    GraphImporter body(proto, scope_);
    for (const std::string& name : CapturedNames(owner)) {
      body.Capture({.name = name, .type = graph_.value(Lookup(name)).type});
    }
    ABSL_RETURN_IF_ERROR(body.DeclareInputs());
    ABSL_ASSIGN_OR_RETURN(Graph graph, std::move(body).Finish());
    return std::make_shared<const Graph>(std::move(graph));
  }

  absl::Status Complete(Node node, const onnx::NodeProto& proto) {
    for (const auto& attribute : proto.attribute()) {
      ABSL_ASSIGN_OR_RETURN(node.attributes[attribute.name()],
                            attribute.has_g() ? ImportBody(attribute.g(), proto)
                                              : ImportAttribute(attribute, scope_.external));
    }
    onnx::NodeProto annotations;
    if (!proto.doc_string().empty()) annotations.set_doc_string(proto.doc_string());
    *annotations.mutable_metadata_props() = proto.metadata_props();
    node.annotations = annotations.SerializeAsString();

    OpsetUpgrader upgrader(graph_, scope_.opset,
                           [&](std::string_view hint) { return scope_.FreshName(hint); });
    ABSL_ASSIGN_OR_RETURN(std::vector<Node> upgraded, upgrader.Upgrade(std::move(node)));
    for (Node& part : upgraded) ABSL_RETURN_IF_ERROR(AddTyped(std::move(part)));
    return absl::OkStatus();
  }

  // A branch that is never taken need not fit the shapes around it.
  absl::StatusOr<std::vector<TensorType>> Infer(const Node& node) const {
    absl::StatusOr<std::vector<TensorType>> types = InferOutputs(graph_, node);
    if (types.ok() || graph_.captures().empty()) return types;
    std::vector<InferenceInput> shapeless;
    for (const ValueId id : node.inputs()) {
      shapeless.push_back({{id == ValueId::kNone ? DType::kUnknown : graph_.value(id).type.dtype}});
    }
    return InferOutputs(node, shapeless);
  }

  // Declared types go stale, so they serve only where inference cannot see.
  absl::Status AddTyped(Node node) {
    FillDefaults(node);
    // After an unknown op no type is known, but a Q reads the type of its scale.
    if (node.Is("QuantizeLinear") && node.has_input(0) && node.has_input(1)) {
      const TensorType of_scale{graph_.value(node.input(1)).type.dtype};
      graph_.SetType(node.input(0), graph_.value(node.input(0)).type.RefinedBy(of_scale));
    }
    ABSL_ASSIGN_OR_RETURN(const std::vector<TensorType> types, Infer(node));
    for (size_t i = 0; i < types.size(); ++i) {
      if (node.outputs[i] == ValueId::kNone) continue;
      const auto declared = declared_.find(graph_.value(node.outputs[i]).name);
      const bool blind = types[i].dtype == DType::kUnknown || !node.bodies().empty();
      graph_.SetType(node.outputs[i], blind && declared != declared_.end()
                                          ? types[i].RefinedBy(ImportType(*declared->second))
                                          : types[i]);
      ABSL_RETURN_IF_ERROR(CheckSize(node.outputs[i]));
    }
    graph_.AddNode(std::move(node));
    return absl::OkStatus();
  }

  const onnx::GraphProto& proto_;
  ModelScope& scope_;
  Graph graph_;
  absl::flat_hash_set<std::string> defined_;
  absl::flat_hash_map<std::string, ValueId> captured_;
  absl::flat_hash_map<std::string, const onnx::TypeProto*> declared_;
};

}  // namespace

absl::StatusOr<Graph> ImportGraph(const onnx::GraphProto& proto, int64_t opset,
                                  const InputShapes& input_shapes, ExternalData& external) {
  ModelScope scope{opset, external};
  CollectNames(proto, scope.names);
  GraphImporter importer(proto, scope);
  ABSL_RETURN_IF_ERROR(importer.DeclareInputs());
  ABSL_RETURN_IF_ERROR(importer.FixInputShapes(input_shapes));
  return std::move(importer).Finish();
}

}  // namespace qconv
