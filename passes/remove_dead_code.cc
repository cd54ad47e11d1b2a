#include <algorithm>
#include <ranges>
#include <utility>

#include "passes/builtin.h"

namespace qconv {

absl::Status RemoveDeadCode(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const auto unread = [&](ValueId id) {
    return id == ValueId::kNone || (graph.value(id).uses.empty() && !graph.value(id).is_output);
  };
  const auto begin = [&] {
    Edit edit =
        rewriter.Begin(EditClass::kExact, "removed a node or a constant that no output depends on");
    edit.DropErasedEncodings("no output depends on the tensor");
    return edit;
  };
  for (const NodeId id : graph.Nodes() | std::views::reverse) {
    if (!std::ranges::all_of(graph.node(id).outputs, unread)) continue;
    Edit edit = begin();
    edit.Remove(id);
    ABSL_RETURN_IF_ERROR(rewriter.Commit(std::move(edit)));
  }
  for (const ValueId id : graph.Values()) {
    if (!graph.value(id).constant || !unread(id)) continue;
    Edit edit = begin();
    edit.Erase(id);
    ABSL_RETURN_IF_ERROR(rewriter.Commit(std::move(edit)));
  }
  return absl::OkStatus();
}

}  // namespace qconv
