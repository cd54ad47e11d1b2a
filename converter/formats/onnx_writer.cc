#include "converter/formats/onnx_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "converter/base/version.h"
#include "converter/formats/onnx_attribute.h"
#include "converter/formats/onnx_schema.h"
#include "converter/formats/onnx_tensor.h"
#include "converter/formats/opset_lowering.h"
#include "converter/formats/wire.h"
#include "onnx/checker.h"
#include "onnx/onnx_pb.h"

namespace qconv {
namespace {

// The oldest IR version that has each opset.
int IrVersionFor(int opset) {
  constexpr auto kFirstOpsets = std::to_array({15, 19, 21, 23, 24, 25});
  return 7 + static_cast<int>(std::ranges::upper_bound(kFirstOpsets, opset) - kFirstOpsets.begin());
}

// Builds everything but the main graph's initializers, which it lists.
class GraphExporter {
 public:
  explicit GraphExporter(int opset) : opset_(opset) {}

  const std::set<std::string>& domains() const { return domains_; }
  bool has_unknown_standard_op() const { return has_unknown_standard_op_; }

  // `captured` names the graph's captures in the enclosing scope. Returns the constants in use.
  absl::StatusOr<std::vector<const Value*>> Export(const Graph& graph,
                                                   const std::vector<std::string>& captured,
                                                   onnx::GraphProto& proto) {
    Scope scope{graph};
    for (size_t i = 0; i < captured.size(); ++i) {
      scope.outer_names[graph.captures()[i]] = captured[i];
    }
    proto.set_name(graph.title.empty() ? "graph" : graph.title);
    for (const ValueId id : graph.inputs()) Declare(scope, id, *proto.add_input());
    for (const NodeId id : graph.Nodes()) {
      ABSL_RETURN_IF_ERROR(ExportNode(scope, graph.node(id), proto));
    }
    for (const ValueId id : graph.outputs()) Declare(scope, id, *proto.add_output());
    return std::move(scope.constants);
  }

 private:
  struct Scope {
    const Graph& graph;
    absl::flat_hash_map<ValueId, std::string> outer_names;
    absl::flat_hash_set<ValueId> listed;
    std::vector<const Value*> constants;

    std::string Mention(ValueId id) {
      if (id == ValueId::kNone) return "";
      const Value& value = graph.value(id);
      if (value.constant && listed.insert(id).second) constants.push_back(&value);
      return outer_names.contains(id) ? outer_names[id] : value.name;
    }
  };

  static void Declare(Scope& scope, ValueId id, onnx::ValueInfoProto& info) {
    info.set_name(scope.Mention(id));
    const TensorType& type = scope.graph.value(id).type;
    if (type != TensorType{}) ExportType(type, *info.mutable_type());
  }

  absl::Status ExportNode(Scope& scope, const Node& original, onnx::GraphProto& graph_proto) {
    const std::optional<Node> node = LowerNode(scope.graph, original, opset_);
    onnx::NodeProto& proto = *graph_proto.add_node();
    if (!node || !proto.ParseFromString(node->annotations)) {
      return Bug(scope.graph.Describe(original), " cannot be written at opset ", opset_);
    }
    proto.set_op_type(node->op);
    if (!node->name.empty()) proto.set_name(node->name);
    if (!node->domain.empty()) {
      proto.set_domain(node->domain);
      domains_.insert(node->domain);
    }
    for (const ValueId id : node->inputs()) proto.add_input(scope.Mention(id));
    for (const ValueId id : node->outputs) proto.add_output(scope.Mention(id));
    for (const auto& [name, attribute] : node->attributes) {
      onnx::AttributeProto& attribute_proto = *proto.add_attribute();
      ABSL_RETURN_IF_ERROR(ExportAttribute(name, attribute, attribute_proto));
      if (const Body* body = std::get_if<Body>(&attribute)) {
        ABSL_RETURN_IF_ERROR(ExportBody(scope, *node, **body, *attribute_proto.mutable_g()));
      }
    }
    has_unknown_standard_op_ |= node->domain.empty() && !HasSchema(*node);
    if (HasSchema(*node) && node->bodies().empty()) return absl::OkStatus();
    // No reader can infer these types.
    for (const ValueId id : node->outputs) {
      if (id != ValueId::kNone && !scope.graph.value(id).is_output &&
          scope.graph.value(id).type.dtype != DType::kUnknown) {
        Declare(scope, id, *graph_proto.add_value_info());
      }
    }
    return absl::OkStatus();
  }

  absl::Status ExportBody(Scope& scope, const Node& owner, const Graph& body,
                          onnx::GraphProto& proto) {
    std::vector<std::string> captured;
    for (const ValueId id : owner.captures()) captured.push_back(scope.Mention(id));
    ABSL_ASSIGN_OR_RETURN(const std::vector<const Value*> constants, Export(body, captured, proto));
    for (const Value* value : constants) {
      onnx::TensorProto& tensor = *proto.add_initializer();
      tensor.set_name(value->name);
      ABSL_RETURN_IF_ERROR(ExportTensor(*value->constant, tensor));
    }
    return absl::OkStatus();
  }

  int opset_;
  std::set<std::string> domains_;
  bool has_unknown_standard_op_ = false;
};

onnx::TensorProto HeaderOf(const Value& value) {
  onnx::TensorProto header;
  header.set_name(value.name);
  ExportTensorHeader(*value.constant, header);
  return header;
}

absl::Status RunChecker(onnx::ModelProto skeleton, const std::vector<const Value*>& constants) {
  onnx::GraphProto& graph = *skeleton.mutable_graph();
  for (const Value* value : constants) {
    onnx::TensorProto& tensor = *graph.add_initializer() = HeaderOf(*value);
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    auto& location = *tensor.add_external_data();
    location.set_key("location");
    location.set_value(kSameFile);
  }
  // The checker wants a rank for each input and output. Runtimes do not, and the model had none.
  for (auto* interface : {graph.mutable_input(), graph.mutable_output()}) {
    for (auto& info : *interface) {
      if (!info.has_type()) info.mutable_type()->mutable_tensor_type()->set_elem_type(1);
      if (info.type().has_tensor_type()) {
        info.mutable_type()->mutable_tensor_type()->mutable_shape();
      }
    }
  }
  try {
    onnx::checker::check_model(skeleton);
    return absl::OkStatus();
  } catch (const std::exception& error) {
    return Bug("ONNX's checker refuses the output: ", error.what());
  }
}

// Fields may come in any order, so the initializers can follow the rest of the graph one by one.
absl::Status Stream(onnx::ModelProto skeleton, const std::vector<const Value*>& constants,
                    AtomicFile& file) {
  const std::string graph = skeleton.graph().SerializeAsString();
  skeleton.clear_graph();
  std::vector<std::string> preambles;
  uint64_t graph_size = graph.size();
  for (const Value* value : constants) {
    const uint64_t payload = PayloadSize(value->constant->dtype(), value->constant->shape());
    const std::string header =
        HeaderOf(*value).SerializeAsString() + FieldHeader(kTensorRawDataField, payload);
    preambles.push_back(FieldHeader(kGraphInitializerField, header.size() + payload) + header);
    graph_size += preambles.back().size() + payload;
  }
  const std::string start =
      skeleton.SerializeAsString() + FieldHeader(kModelGraphField, graph_size);
  if (start.size() + graph_size > std::numeric_limits<int32_t>::max()) {
    return Unsupported(
        "the output would pass protobuf's limit of 2 GB, and qconv does not write "
        "external data; split the model");
  }
  ABSL_RETURN_IF_ERROR(file.Append(start + graph));
  for (size_t i = 0; i < constants.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(const Tensor tensor, constants[i]->constant->Materialize());
    ABSL_RETURN_IF_ERROR(file.Append(preambles[i]));
    ABSL_RETURN_IF_ERROR(file.Append(Payload(tensor)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int> WriteOnnx(const Model& model, AtomicFile& file) {
  ABSL_ASSIGN_OR_RETURN(const int opset, LowestOpset(model));
  onnx::ModelProto skeleton;
  if (!skeleton.ParseFromString(model.annotations)) return Bug("the model's metadata is damaged");
  skeleton.set_ir_version(IrVersionFor(opset));
  skeleton.set_producer_name("qconv");
  skeleton.set_producer_version(Version());

  GraphExporter exporter(opset);
  ABSL_ASSIGN_OR_RETURN(const std::vector<const Value*> constants,
                        exporter.Export(model.graph, {}, *skeleton.mutable_graph()));
  // Only domains in use are imported: Qualcomm's converters take the highest version that they see.
  skeleton.add_opset_import()->set_version(opset);
  for (const std::string& domain : exporter.domains()) {
    auto& import = *skeleton.add_opset_import();
    import.set_domain(domain);
    import.set_version(model.opsets.contains(domain) ? model.opsets.at(domain) : 1);
  }
  // Some runtimes put ops of their own in the standard domain, which the checker cannot know.
  if (!exporter.has_unknown_standard_op()) ABSL_RETURN_IF_ERROR(RunChecker(skeleton, constants));
  ABSL_RETURN_IF_ERROR(Stream(std::move(skeleton), constants, file));
  return opset;
}

}  // namespace qconv
