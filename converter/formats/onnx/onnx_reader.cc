#include "converter/formats/onnx/onnx_reader.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text.h"
#include "converter/base/text_file.h"
#include "converter/formats/onnx/local_functions.h"
#include "converter/formats/onnx/onnx_schema.h"
#include "converter/formats/onnx/wire.h"
#include "onnx/defs/parser.h"
#include "onnx/defs/schema.h"
#include "onnx/onnx_pb.h"

namespace qconv {
namespace {

absl::Status ParseSkeleton(const MappedFile& file, onnx::ModelProto& proto) {
  const std::string_view bytes = file.bytes();
  constexpr size_t kStart = 256;
  const std::string start = DecodeText(std::string(bytes.substr(0, kStart))).value_or("");
  const std::string_view text = absl::StripLeadingAsciiWhitespace(start);
  if (text.starts_with('{') || text.starts_with('[')) {
    return BadInput("this is JSON, not an ONNX model; are --in and --encodings swapped?");
  }
  const absl::StatusOr<std::string> skeleton = DetachPayloads(bytes);
  file.Release(bytes);
  if (!skeleton.ok() || !proto.ParseFromString(*skeleton) || !proto.has_graph()) {
    return BadInput("not a readable ONNX model: ",
                    skeleton.ok() ? "it holds no whole graph" : skeleton.status().message(),
                    "; export or copy it again");
  }
  return absl::OkStatus();
}

bool IsAimetMarker(const onnx::NodeProto& node) { return node.op_type() == "CustomMarker"; }

// Whether each op means at `opset` what it means at the oldest one that is read.
bool IsAheadOfItsOpset(const onnx::GraphProto& graph, int64_t opset) {
  return std::ranges::all_of(graph.node(), [opset](const onnx::NodeProto& node) {
    const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op_type(), kOldestOpset);
    const bool has_body = std::ranges::any_of(node.attribute(), &onnx::AttributeProto::has_g);
    return schema != nullptr && schema->since_version() <= opset && !has_body;
  });
}

absl::StatusOr<Model> ImportModel(onnx::ModelProto& proto, const InputShapes& input_shapes,
                                  ExternalData& external) {
  if (std::ranges::any_of(proto.graph().node(), IsAimetMarker)) {
    return BadInput("it has CustomMarker nodes, so it is a temporary file of AIMET's export; give ",
                    "the other .onnx file, which is named like the .encodings file");
  }
  ABSL_RETURN_IF_ERROR(InlineLocalFunctions(proto));
  Model model;
  for (const auto& opset : proto.opset_import()) {
    model.opsets[opset.domain() == "ai.onnx" ? "" : opset.domain()] = opset.version();
  }
  if (model.opsets.empty()) return BadInput("it names no opset; export or copy it again");
  int64_t& opset = model.opsets.emplace("", kOldestOpset).first->second;
  if (opset < kOldestOpset && IsAheadOfItsOpset(proto.graph(), opset)) opset = kOldestOpset;
  if (opset < kOldestOpset) {
    return BadInput("opset ", opset, " is too old; export the model at opset ", kOldestOpset,
                    " or later");
  }
  if (proto.graph().output_size() == 0) {
    return ModelFault("the graph has no outputs; export it again");
  }
  ABSL_ASSIGN_OR_RETURN(model.graph, ImportGraph(proto.graph(), opset, input_shapes, external));

  onnx::ModelProto annotations;
  if (proto.has_doc_string()) annotations.set_doc_string(proto.doc_string());
  if (proto.has_domain()) annotations.set_domain(proto.domain());
  if (proto.has_model_version()) annotations.set_model_version(proto.model_version());
  *annotations.mutable_metadata_props() = proto.metadata_props();
  model.annotations = annotations.SerializeAsString();
  return model;
}

}  // namespace

absl::StatusOr<LoadedModel> ReadOnnx(const std::string& path, const InputShapes& input_shapes,
                                     const DataDrafts& drafts) {
  ABSL_ASSIGN_OR_RETURN(const auto file, Within(path, MappedFile::Open(path)));
  google::protobuf::Arena arena;
  onnx::ModelProto& proto = *google::protobuf::Arena::Create<onnx::ModelProto>(&arena);
  ABSL_RETURN_IF_ERROR(Within(path, ParseSkeleton(*file, proto)));
  ExternalData external(path, file, drafts);
  LoadedModel loaded;
  ABSL_ASSIGN_OR_RETURN(loaded.model, Within(path, ImportModel(proto, input_shapes, external)));
  loaded.data_files = external.paths();
  if (const int64_t opset = loaded.model.opsets.at(""); opset > NewestOpset()) {
    loaded.diagnostics.push_back(
        {Code::kNewerOpset, "",
         absl::StrCat("the model has opset ", opset, ", and was read by the definitions of opset ",
                      NewestOpset(), ", the newest that qconv knows"),
         absl::StrCat("export the model at opset ", NewestOpset(), " or lower, or upgrade qconv")});
  }
  return loaded;
}

absl::StatusOr<Model> ParseOnnxGraph(const std::string& text, int opset) {
  onnx::ModelProto proto;
  proto.add_opset_import()->set_version(opset);
  try {
    const auto parsed = onnx::OnnxParser::Parse(*proto.mutable_graph(), text.c_str());
    if (!parsed.IsOK()) return BadInput(parsed.ErrorMessage());
  } catch (const std::exception& error) {
    return BadInput("not ONNX's text syntax: ", error.what());
  }
  ExternalData none;
  return ImportModel(proto, {}, none);
}

}  // namespace qconv
