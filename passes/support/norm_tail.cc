#include "passes/support/norm_tail.h"

#include <string_view>

#include "passes/support/views.h"

namespace qconv {
namespace {

// The sole reader of a tensor, if it is this op with a constant as its second operand.
const Node* ReaderWithConstant(const Graph& graph, ValueId id, std::string_view op) {
  if (!graph.value(id).has_one_reader()) return nullptr;
  const Node& node = graph.node(graph.value(id).uses.begin()->node);
  return node.Is(op) && node.operands.size() == 2 && graph.value(node.input(1)).constant &&
                 IsPlainlyQuantized(graph, node)
             ? &node
             : nullptr;
}

}  // namespace

std::optional<NormTail> TailAfter(const Graph& graph, const Node& reshape) {
  const Node* gain =
      reshape.Is("Reshape") ? ReaderWithConstant(graph, reshape.output(), "Mul") : nullptr;
  const Node* offset = gain != nullptr ? ReaderWithConstant(graph, gain->output(), "Add") : nullptr;
  if (offset == nullptr ||
      graph.value(gain->input(1)).type.shape != graph.value(offset->input(1)).type.shape)
    return std::nullopt;
  return NormTail{gain->input(1), gain->output(), offset->input(1), offset->output()};
}

bool IsLimited(const Graph& graph, const NormTail& tail) {
  const Node* lower = ReaderWithConstant(graph, tail.result, "Max");
  const Node* upper =
      lower != nullptr ? ReaderWithConstant(graph, lower->output(), "Min") : nullptr;
  return upper != nullptr &&
         graph.value(upper->input(1)).type.shape == graph.value(tail.gain).type.shape &&
         graph.value(tail.gain).constant->size() > 1;
}

}  // namespace qconv
