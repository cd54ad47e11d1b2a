#include "passes/support/views.h"

#include <algorithm>
#include <utility>

#include "passes/support/common_edits.h"

namespace qconv {

bool IsPlainlyQuantized(const Graph& graph, const Node& node) {
  const auto has_one_scale = [&](ValueId id) {
    return id == ValueId::kNone || !graph.value(id).is_float() ||
           (graph.GridOf(id) != nullptr && graph.GridOf(id)->per_tensor());
  };
  return node.outputs.size() == 1 && HasStaticShapes(graph, node) &&
         graph.GridOf(node.output()) != nullptr && has_one_scale(node.output()) &&
         std::ranges::all_of(node.operands, has_one_scale);
}

ValueId AddMove(Replacement& replacement, Node node) {
  QuantState state = CopiedFrom(replacement.edit().value(node.input(0)));
  return replacement.Add(std::move(node), std::move(state));
}

ValueId AddReshape(Replacement& replacement, ValueId input, const Shape& shape) {
  if (replacement.ShapeOf(input) == shape) return input;
  return AddMove(replacement, {"Reshape", {input, replacement.Ints(shape)}});
}

ValueId AddTranspose(Replacement& replacement, ValueId input, std::vector<int64_t> order) {
  return AddMove(replacement, {"Transpose", {input}, {}, {{"perm", std::move(order)}}});
}

}  // namespace qconv
