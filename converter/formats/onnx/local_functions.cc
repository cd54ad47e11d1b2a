#include "converter/formats/onnx/local_functions.h"

#include <algorithm>
#include <exception>
#include <map>
#include <string>
#include <tuple>

#include "converter/base/limits.h"
#include "onnx/inliner/inliner.h"
#include "onnx/onnx_pb.h"

namespace qconv {
namespace {

using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

// Functions that call each other twice make a few lines into billions of nodes.
class NodeCounter {
 public:
  explicit NodeCounter(const onnx::ModelProto& model) {
    for (const onnx::FunctionProto& function : model.functions()) {
      functions_[{function.domain(), function.name(), function.overload()}].nodes =
          &function.node();
    }
  }

  absl::StatusOr<int64_t> Count(const Nodes& nodes, int depth) {
    if (depth > kMostNesting && !nodes.empty()) {
      return BadInput("its local functions call themselves, or are nested more than ", kMostNesting,
                      " deep; export the model without functions");
    }
    int64_t count = 0;
    for (const onnx::NodeProto& node : nodes) {
      ABSL_ASSIGN_OR_RETURN(const int64_t own, CountCall(node, depth));
      count += own;
      for (const onnx::AttributeProto& attribute : node.attribute()) {
        ABSL_ASSIGN_OR_RETURN(const int64_t inside, Count(attribute.g().node(), depth + 1));
        count += inside;
      }
      if (count > kMostInlinedNodes) {
        return BadInput("its local functions expand to more than ", kMostInlinedNodes,
                        " nodes, which is the limit; split the model");
      }
    }
    return count;
  }

 private:
  struct Function {
    const Nodes* nodes = nullptr;
    int64_t count = 0;  // once it is known
  };

  absl::StatusOr<int64_t> CountCall(const onnx::NodeProto& node, int depth) {
    const auto found = functions_.find({node.domain(), node.op_type(), node.overload()});
    if (found == functions_.end()) return 1;
    Function& function = found->second;
    if (function.count == 0) {
      ABSL_ASSIGN_OR_RETURN(function.count, Count(*function.nodes, depth + 1));
    }
    return std::max<int64_t>(function.count, 1);
  }

  std::map<std::tuple<std::string, std::string, std::string>, Function> functions_;
};

}  // namespace

absl::Status InlineLocalFunctions(onnx::ModelProto& model) {
  if (model.functions_size() == 0) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(NodeCounter(model).Count(model.graph().node(), 0).status());
  try {
    onnx::inliner::InlineLocalFunctions(model, /*convert_version=*/true);
    return absl::OkStatus();
  } catch (const std::exception& error) {
    return ModelFault("its local functions cannot be inlined: ", error.what());
  }
}

}  // namespace qconv
