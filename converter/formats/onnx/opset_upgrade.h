#ifndef QCONV_FORMATS_ONNX_OPSET_UPGRADE_H_
#define QCONV_FORMATS_ONNX_OPSET_UPGRADE_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// Rewrites a node of an old opset in the newest form of its op, with the same meaning.
// ONNX's own converter is not used: it needs a whole model, and loses what Upsample meant.
class OpsetUpgrader {
 public:
  // `fresh_name` gives a name that is used nowhere in the model.
  OpsetUpgrader(Graph& graph, int64_t opset,
                std::function<std::string(std::string_view)> fresh_name)
      : graph_(graph), opset_(opset), fresh_name_(std::move(fresh_name)) {}

  // The nodes that replace `node`, in order. Their new constants and values are added to the
  // graph; the nodes are not.
  absl::StatusOr<std::vector<Node>> Upgrade(Node node);

 private:
  ValueId NewValue(const Node& node, std::string_view role);
  ValueId NewConstant(const Node& node, std::string_view role, const Tensor& tensor);
  void MoveAttributesToInputs(Node& node);
  absl::Status UpgradeResize(Node& node);
  absl::Status UpgradeOthers(Node& node);
  std::vector<Node> UpgradeSoftmax(Node node);
  absl::Status SpreadGroupParameters(Node& node);

  Graph& graph_;
  int64_t opset_;
  std::function<std::string(std::string_view)> fresh_name_;
};

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_OPSET_UPGRADE_H_
