#include <vector>

#include "passes/builtin.h"
#include "passes/support/replacement.h"
#include "passes/support/surgery.h"

namespace qconv {

// a + b as a - (-b). The mirror image of a grid holds -b exactly.
absl::Status NegateShifts(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, "Add", [&](NodeId id, const Node& add) -> absl::Status {
    const Fact* fact = rewriter.profile().Against(ShiftBeforeSilu, graph, add);
    const int side = graph.value(add.input(0)).constant ? 0 : 1;
    const Value& shift = graph.value(add.input(side));
    const Encoding* grid = shift.encoding();
    if (fact == nullptr || grid == nullptr || !grid->per_tensor()) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(
        const Encoding mirror,
        Encoding::PerTensor(grid->type(), grid->scale(),
                            grid->type().min() + grid->type().max() - grid->zero_point()));
    QuantState state = QuantState::On(mirror, Origin::kTarget, fact->id);

    Replacement negated(rewriter, id, EditClass::kUnround,
                        "wrote an Add before a SiLU as a Sub, which the target computes correctly");
    negated.edit().Cite(*fact);
    if (!shift.constant)
      return negated.Commit(
          {"Sub", {add.input(1 - side), negated.Add({"Neg", {add.input(side)}}, state)}});
    const auto negate = [](const Tensor& tensor) {
      std::vector<double> numbers = tensor.ToDoubles();
      for (double& number : numbers) number = -number;
      return Tensor::FromDoubles(tensor.dtype(), tensor.shape(), numbers);
    };
    const Constant numbers =
        shift.quant.quantized()->given() ? shift.SimulatedConstant() : *shift.constant;
    state.entry = shift.quant.entry;
    return negated.Commit(
        {"Sub",
         {add.input(1 - side), negated.edit().AddConstant(
                                   shift.name + "_negated",
                                   numbers.Map(numbers.dtype(), numbers.shape(), negate), state)}});
  });
}

}  // namespace qconv
