#ifndef QCONV_IR_LAST_READS_H_
#define QCONV_IR_LAST_READS_H_

#include <cstddef>
#include <vector>

#include "converter/ir/graph.h"

namespace qconv {

// Tells a walk through a graph's nodes when it can let go of each value.
class LastReads {
 public:
  explicit LastReads(const Graph& graph) : graph_(graph), reads_(graph.value_capacity()) {}

  // The node's operands and outputs that no later node reads. Call it once a node, in their order.
  std::vector<ValueId> EndingAt(const Node& node) {
    std::vector<ValueId> ended;
    const auto count = [&](ValueId id, size_t read) {
      if (id == ValueId::kNone) return;
      reads_[IndexOf(id)] += read;
      if (reads_[IndexOf(id)] == graph_.value(id).uses.size()) ended.push_back(id);
    };
    for (const ValueId operand : node.operands) count(operand, 1);
    for (const ValueId output : node.outputs) count(output, 0);
    return ended;
  }

 private:
  const Graph& graph_;
  std::vector<size_t> reads_;
};

}  // namespace qconv

#endif  // QCONV_IR_LAST_READS_H_
