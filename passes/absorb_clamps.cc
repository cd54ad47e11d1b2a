#include <optional>
#include <utility>

#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// The numbers that a node returns unchanged, if it is a clamp with known bounds.
std::optional<Interval> PassedRange(const Graph& graph, const Node& node) {
  if (node.Is(kRequantize)) return Interval{};
  if (node.Is("Relu")) return Interval{.lo = 0};
  if (!node.Is("Clip")) return std::nullopt;
  Interval range;
  for (const auto& [input, end] : {std::pair(1, &range.lo), {2, &range.hi}}) {
    const std::optional<Tensor> bound = graph.SmallConstant(node.input(input));
    if (node.has_input(input) && (!bound || bound->size() != 1)) return std::nullopt;
    if (bound) *end = bound->ToDoubles()[0];
  }
  return range;
}

}  // namespace

// This is how a Conv and its Relu become one op: the Conv writes the Relu's grid, which starts at
// zero. It comes last because a grid that is later widened would no longer imply the clamp.
absl::Status AbsorbClamps(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) -> absl::Status {
    const Node& node = graph.node(id);
    const std::optional<Interval> passed = PassedRange(graph, node);
    if (!passed || !ShareGrid(graph.value(node.input(0)), graph.value(node.output()))) {
      return absl::OkStatus();
    }
    const Encoding& grid = *graph.value(node.output()).encoding();
    if (node.Is(kRequantize) && grid.type() != graph.value(node.input(0)).encoding()->type()) {
      return absl::OkStatus();
    }
    if (!passed->Widened(kScaleRounding * grid.range().magnitude()).Contains(grid.range())) {
      rewriter.Decline(id, "clamp-not-implied",
                       "its grid reaches beyond its bounds, so it stays as an op of its own");
      return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(const bool removed, Bypass(rewriter, id, node.input(0),
                                                     "removed a clamp that its grid implies"));
    if (!removed) {
      rewriter.Decline(id, "both-tensors-needed",
                       "its input and its output each have a name to keep");
    }
    return absl::OkStatus();
  });
}

}  // namespace qconv
