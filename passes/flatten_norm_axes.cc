#include <algorithm>
#include <cstdint>
#include <utility>

#include "passes/builtin.h"
#include "passes/support/replacement.h"
#include "passes/support/surgery.h"

namespace qconv {

// A norm over several trailing axes is a norm over the rows of a matrix.
absl::Status FlattenNormAxes(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    const Node& node = graph.node(id);
    const Fact* fact = rewriter.profile().Find(&Fact::last_axis_only, node.op);
    if (fact == nullptr || !node.domain.empty() || node.outputs.size() != 1)
      return absl::OkStatus();
    const Shape shape = graph.value(node.input(0)).type.shape.value_or(Shape());
    const absl::StatusOr<int> axis = NormalizeAxis(node.Int("axis"), shape.size());
    const Fact* limit = rewriter.profile().Find(&Fact::max_rank, node.op);
    const bool rank_fits =
        limit == nullptr || static_cast<double>(shape.size()) <= *limit->max_rank;
    if (!axis.ok() || (*axis + 1 == std::ssize(shape) && rank_fits)) return absl::OkStatus();

    const int64_t width = ElementCount(shape, *axis, shape.size());
    const auto fills_a_row = [&](ValueId parameter) {
      return ElementCount(*graph.value(parameter).type.shape) == width;
    };
    if (!HasStaticShapes(graph, node) ||
        !std::ranges::all_of(node.inputs().subspan(1), fills_a_row)) {
      rewriter.Decline(id, "parameters-misfit",
                       "its sizes are not all known, or its parameters do not span its axes");
      return absl::OkStatus();
    }
    Replacement flat(rewriter, id, EditClass::kUnround, "merged the axes of a norm into rows");
    flat.edit().Cite(*fact);
    Node norm = node;
    norm.attributes["axis"] = int64_t{-1};
    for (size_t i = 0; i < norm.operands.size(); ++i) {
      norm.operands[i] = flat.Reshape(norm.input(i), i == 0 ? Shape{1, -1, width} : Shape{width});
    }
    return flat.CommitReshaped(flat.Add(std::move(norm)));
  });
}

}  // namespace qconv
