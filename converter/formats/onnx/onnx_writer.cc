#include "converter/formats/onnx/onnx_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "converter/base/limits.h"
#include "converter/base/version.h"
#include "converter/formats/onnx/data_file.h"
#include "converter/formats/onnx/onnx_attribute.h"
#include "converter/formats/onnx/onnx_schema.h"
#include "converter/formats/onnx/onnx_tensor.h"
#include "converter/formats/onnx/opset_lowering.h"
#include "converter/formats/onnx/wire.h"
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

void FillHeader(const Value& value, onnx::TensorProto& tensor) {
  tensor.set_name(value.name);
  ExportTensorHeader(*value.constant, tensor);
}

using Place = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void AddExternalInitializer(const Value& value, Place place, onnx::GraphProto& graph) {
  onnx::TensorProto& tensor = *graph.add_initializer();
  FillHeader(value, tensor);
  tensor.set_data_location(onnx::TensorProto::EXTERNAL);
  for (const auto& [key, text] : place) {
    auto& entry = *tensor.add_external_data();
    entry.set_key(key);
    entry.set_value(text);
  }
}

// The skeleton is dressed up for the checker, and left as it was. A copy would double the memory.
absl::Status RunChecker(onnx::ModelProto& skeleton, const std::vector<const Value*>& constants) {
  onnx::GraphProto& graph = *skeleton.mutable_graph();
  const absl::Cleanup undress = [&graph, inputs = graph.input(), outputs = graph.output()] {
    graph.clear_initializer();
    *graph.mutable_input() = inputs;
    *graph.mutable_output() = outputs;
  };
  for (const Value* value : constants)
    AddExternalInitializer(*value, {{"location", kSameFile}}, graph);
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

int64_t PayloadSizeOf(const Value& value) {
  return PayloadSize(value.constant->dtype(), value.constant->shape());
}

// What stands before an initializer's payload in the graph.
std::string PreambleOf(const Value& value) {
  const int64_t payload = PayloadSizeOf(value);
  onnx::TensorProto tensor;
  FillHeader(value, tensor);
  const std::string header = tensor.SerializeAsString() + FieldHeader(kTensorRawDataField, payload);
  return FieldHeader(kGraphInitializerField, header.size() + payload) + header;
}

// Writes a skeleton and its constants, with one payload in memory at a time.
class Streamer {
 public:
  Streamer(onnx::ModelProto& skeleton, std::vector<const Value*> constants,
           const WriteOptions& options)
      : skeleton_(skeleton),
        inline_(std::move(constants)),
        count_(std::ssize(inline_)),
        pool_(options.threads),
        progress_(options.progress) {}

  bool FitsProtobuf() const {
    constexpr int64_t kLongestLength = 5;
    return static_cast<int64_t>(skeleton_.ByteSizeLong()) + InlineBytes() + kLongestLength <=
           kMostProtobufBytes;
  }

  // Returns null if no constant is large enough. Shape inference reads only those that stay.
  absl::StatusOr<std::unique_ptr<AtomicFile>> MoveOutLargeConstants(const std::string& model_path) {
    constexpr int64_t kLargestInline = 1024;
    const auto large = std::ranges::stable_partition(
        inline_, [](const Value* value) { return PayloadSizeOf(*value) <= kLargestInline; });
    if (large.empty()) return nullptr;
    ABSL_ASSIGN_OR_RETURN(DataFileWriter writer, DataFileWriter::Create(model_path));
    std::vector<int64_t> offsets;
    for (const Value* value : large) {
      ABSL_ASSIGN_OR_RETURN(const Tensor payload, PayloadOf(*value));
      ABSL_ASSIGN_OR_RETURN(offsets.emplace_back(), writer.Append(payload.bytes()));
    }
    std::unique_ptr<AtomicFile> data = std::move(writer).Finish();
    const std::string location = std::filesystem::path(data->path()).filename();
    for (size_t i = 0; i < offsets.size(); ++i) {
      AddExternalInitializer(*large[i],
                             {{"location", location},
                              {"offset", absl::StrCat(offsets[i])},
                              {"length", absl::StrCat(PayloadSizeOf(*large[i]))}},
                             *skeleton_.mutable_graph());
    }
    inline_.erase(large.begin(), large.end());
    return data;
  }

  // Fields may come in any order, so the initializers can follow the rest of the graph one by one.
  absl::Status Write(AtomicFile& file) && {
    constexpr size_t kWorthAWrite = 1 << 16;
    const std::string graph = skeleton_.graph().SerializeAsString();
    skeleton_.unsafe_arena_release_graph();  // the arena frees it at once with all else
    std::string waiting =
        absl::StrCat(skeleton_.SerializeAsString(),
                     FieldHeader(kModelGraphField, graph.size() + InlineBytes()), graph);
    for (const Value* value : inline_) {
      ABSL_ASSIGN_OR_RETURN(const Tensor payload, PayloadOf(*value));
      waiting += PreambleOf(*value);
      if (waiting.size() + payload.bytes().size() < kWorthAWrite) {
        waiting += payload.bytes();
        continue;
      }
      ABSL_RETURN_IF_ERROR(file.Append(std::exchange(waiting, "")));
      ABSL_RETURN_IF_ERROR(file.Append(payload.bytes()));
    }
    return file.Append(waiting);
  }

 private:
  int64_t InlineBytes() const {
    int64_t bytes = 0;
    for (const Value* value : inline_)
      bytes += std::ssize(PreambleOf(*value)) + PayloadSizeOf(*value);
    return bytes;
  }

  absl::StatusOr<Tensor> PayloadOf(const Value& value) {
    progress_("writing", done_++, count_);
    ABSL_ASSIGN_OR_RETURN(const Tensor tensor, value.constant->Materialize(&pool_));
    return Payload(tensor);
  }

  onnx::ModelProto& skeleton_;
  std::vector<const Value*> inline_;
  int64_t count_;
  int64_t done_ = 0;
  ThreadPool pool_;
  const Progress& progress_;
};

}  // namespace

absl::StatusOr<WrittenOnnx> WriteOnnx(const Model& model, AtomicFile& file,
                                      const WriteOptions& options) {
  ABSL_ASSIGN_OR_RETURN(const int opset, LowestOpset(model));
  google::protobuf::Arena arena;
  onnx::ModelProto& skeleton = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena);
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
  WrittenOnnx written{opset};
  Streamer streamer(skeleton, constants, options);
  if (options.external_data || !streamer.FitsProtobuf()) {
    ABSL_ASSIGN_OR_RETURN(written.data, streamer.MoveOutLargeConstants(file.path()));
    if (!streamer.FitsProtobuf()) {
      return Unsupported("without its weights, the output still passes protobuf's limit of 2 GB; ",
                         "move the constants out of the bodies of its If, Loop and Scan");
    }
  }
  ABSL_RETURN_IF_ERROR(std::move(streamer).Write(file));
  return written;
}

}  // namespace qconv
