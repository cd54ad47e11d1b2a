#ifndef QCONV_FORMATS_ONNX_NODE_SYNTAX_H_
#define QCONV_FORMATS_ONNX_NODE_SYNTAX_H_

#include <map>
#include <string>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/node.h"

namespace qconv {

// One node as ONNX's text syntax writes it: `y = Op<axis = 1, alpha: float = @a>(x, w)`.
struct NodeText {
  std::string op;
  std::string domain;
  std::vector<std::string> inputs;  // an omitted input is empty
  std::vector<std::string> outputs;
  Attributes attributes;  // with the op's defaults, and without the references
  std::map<std::string, std::string> references;  // attribute to the name after the @
};

absl::StatusOr<std::vector<NodeText>> ParseNodes(const std::string& text);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_NODE_SYNTAX_H_
