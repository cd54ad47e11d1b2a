#ifndef QCONV_EXEC_NODE_COST_H_
#define QCONV_EXEC_NODE_COST_H_

#include <cstdint>
#include <string_view>

#include "converter/ir/ids.h"

namespace qconv {

// What one node took in its quickest run, without its preparation.
struct NodeCost {
  NodeId node;
  std::string_view kernel;  // a fast kernel's name, "plain", or "float" for ONNX's definition
  double seconds = 0;
  int64_t lane_steps = 0;  // multiply-add steps of one 32-bit lane of a vector
  int64_t bytes = 0;       // of the codes that it reads and writes
};

}  // namespace qconv

#endif  // QCONV_EXEC_NODE_COST_H_
