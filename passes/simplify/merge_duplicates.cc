#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "passes/builtin.h"
#include "passes/support/common_edits.h"

namespace qconv {
namespace {

bool SameState(const Value& a, const Value& b) {
  if (a.encoding() && b.encoding()) return a.encoding()->SameCodes(*b.encoding());
  return IsBare(a) && IsBare(b);
}

bool SameOperand(const Graph& graph, ValueId a, ValueId b) {
  if (a == b) return true;
  const std::optional<Tensor> numbers = graph.SmallConstant(a);
  return numbers && numbers == graph.SmallConstant(b) && SameState(graph.value(a), graph.value(b));
}

bool SameWork(const Graph& graph, const Node& a, const Node& b) {
  const auto same_operand = [&](ValueId x, ValueId y) { return SameOperand(graph, x, y); };
  const auto same_attribute = [](const auto& x, const auto& y) {
    return x.first == y.first && SameAttribute(x.second, y.second);
  };
  return b.Is(a.op) && b.outputs.size() == 1 &&
         std::ranges::equal(a.operands, b.operands, same_operand) &&
         std::ranges::equal(a.attributes, b.attributes, same_attribute) &&
         SameState(graph.value(a.output()), graph.value(b.output()));
}

}  // namespace

// Optimisers merge these too, and the entry of the one that goes would then name nothing.
absl::Status MergeDuplicates(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) -> absl::Status {
    const Node& node = graph.node(id);
    if (rewriter.ops().FlowOf(node) != Flow::kSelects || node.outputs.size() != 1 ||
        !node.has_input(0))
      return absl::OkStatus();
    for (const Use use : std::set<Use>(graph.value(node.input(0)).uses)) {
      if (use.node == id || !graph.contains(use.node) ||
          !SameWork(graph, node, graph.node(use.node)))
        continue;
      const ValueId twin = graph.node(use.node).output();
      if (graph.value(twin).is_output) continue;
      Edit edit = rewriter.Begin(EditClass::kExact,
                                 "merged two ops that move the same numbers in the same way");
      edit.Remove(use.node);
      edit.Forward(twin, node.output());
      if (graph.value(node.output()).quant.entry == EntryId::kNone &&
          graph.value(twin).quant.entry != EntryId::kNone) {
        edit.SetState(node.output(), graph.value(twin).quant);
      }
      edit.DropErasedEncodings("it repeated the grid of an equal tensor");
      ABSL_RETURN_IF_ERROR(rewriter.Commit(std::move(edit)));
    }
    return absl::OkStatus();
  });
}

}  // namespace qconv
