#include "converter/analysis/starvation.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "converter/analysis/clamps.h"
#include "converter/analysis/ranges.h"
#include "converter/base/text.h"

namespace qconv {

int64_t CodesIn(Interval range, const Encoding& grid) {
  const Interval held = range.ClampedTo(grid.range());
  return static_cast<int64_t>((held.hi - held.lo) / grid.scale()) + 1;
}

std::vector<Branch> BranchesOfConcats(const Graph& graph, const OpRegistry& ops) {
  std::vector<NodeId> concats = graph.Nodes();
  std::erase_if(concats, [&](NodeId id) { return !graph.node(id).Is("Concat"); });
  std::vector<Branch> branches;
  if (concats.empty()) return branches;
  RangeAnalysis ranges(graph, ops);
  for (const NodeId concat : concats) {
    for (const Use use : ops.FloatOperands(graph, concat, Role::kData)) {
      const ValueId id = graph.node(concat).operands[use.operand];
      if (graph.value(id).constant) continue;
      // A branch that already has the Concat's grid may still fill little of it.
      const NodeId source = graph.value(ClampedAt(graph, ops, id)).producer;
      const Interval reach = source == NodeId::kNone
                                 ? ranges.Of(id)
                                 : ranges.Produced(source).ClampedTo(ranges.Of(id));
      if (reach.bounded() && reach.lo < reach.hi) branches.push_back({concat, id, reach});
    }
  }
  return branches;
}

std::vector<StarvedBranch> StarvedBranches(const Graph& graph, const OpRegistry& ops) {
  std::vector<StarvedBranch> starved;
  for (const Branch& branch : BranchesOfConcats(graph, ops)) {
    const Encoding* grid = graph.GridOf(graph.node(branch.concat).output());
    if (grid == nullptr || !grid->per_tensor()) continue;
    const int64_t codes = CodesIn(branch.reach, *grid);
    // Of a grid with few codes, it is enough to keep an eighth.
    if (codes >= kEnoughCodes || 8 * codes > grid->type().max() - grid->type().min()) continue;
    starved.push_back(
        {branch, codes,
         absl::StrFormat("the branch %s of this Concat spans %.4g to %.4g, and keeps %s",
                         Quoted(graph.value(branch.value).name), branch.reach.lo, branch.reach.hi,
                         Counted(codes, "code"))});
  }
  return starved;
}

}  // namespace qconv
