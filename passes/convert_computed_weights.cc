#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "converter/quant/grids.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {

// A MatMul treats its second operand as a weight even if it is computed, and takes fewer types
// there.
absl::Status ConvertComputedWeights(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) -> absl::Status {
    const Node& node = graph.node(id);
    const Fact* fact = node.has_input(1)
                           ? ComputedWeightFact(rewriter.profile(), rewriter.ops(), graph, {id, 1})
                           : nullptr;
    if (fact == nullptr) return absl::OkStatus();
    const Value& operand = graph.value(node.input(1));
    const Encoding* grid = operand.encoding();
    if (grid == nullptr || !grid->per_tensor() || TakesComputedWeight(*fact->weights, *grid)) {
      return absl::OkStatus();
    }
    const CodeType type{.bits = grid->type().bits, .is_signed = true};
    if (!absl::c_linear_search(fact->weights->computed, type)) {
      rewriter.Decline(id, "no-such-type",
                       absl::StrCat("the target takes no computed ", type.name(), " operand"));
      return absl::OkStatus();
    }
    const auto widest =
        static_cast<float>(grid->range().magnitude() / static_cast<double>(type.max()));
    ABSL_ASSIGN_OR_RETURN(const Encoding centred, grid->symmetric()
                                                      ? grid->WithSign(true)
                                                      : Encoding::PerTensor(type, widest, 0));
    Edit edit = rewriter.Begin(grid->symmetric() ? EditClass::kExact : EditClass::kRegrid,
                               "converted a computed second operand to a signed, symmetric grid");
    edit.Cite(*fact);
    edit.Rewire({id, 1},
                edit.Add({std::string(kRequantize), {node.input(1)}}, operand.name + "_signed",
                         QuantState::On(centred, Origin::kTarget, fact->id)));
    return rewriter.Commit(std::move(edit));
  });
}

}  // namespace qconv
