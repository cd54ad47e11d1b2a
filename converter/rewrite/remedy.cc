#include "converter/rewrite/remedy.h"

#include <algorithm>

namespace qconv {

absl::Status ApplyRemedy(const Remedy& remedy, Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  Judge judge(rewriter.profile(), rewriter.ops(), graph);
  if (remedy.at_tensor != nullptr) {
    for (const ValueId id : graph.Values()) {
      const Violations found =
          graph.contains(id) ? judge.ViolationsAt(id, remedy.mends) : Violations();
      if (!found.empty()) ABSL_RETURN_IF_ERROR(remedy.at_tensor(rewriter, found.front()));
    }
    return absl::OkStatus();
  }
  for (const NodeId id : graph.Nodes()) {
    const auto is_it = [&](std::string_view op) { return graph.node(id).Is(op); };
    if (!graph.contains(id) || (!remedy.ops.empty() && std::ranges::none_of(remedy.ops, is_it)))
      continue;
    for (const Violation& violation : judge.ViolationsAt(id, remedy.mends)) {
      ABSL_RETURN_IF_ERROR(remedy.at_node(rewriter, Site(judge, id), violation));
      if (!remedy.for_each_violation || !graph.contains(id)) break;
    }
  }
  return absl::OkStatus();
}

}  // namespace qconv
