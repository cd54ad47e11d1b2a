#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/replacement.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// For each axis, the position that each output pixel is taken from.
using Picks = std::vector<std::vector<int64_t>>;

// Runs the op on each element's own offset, and reads the positions off the edges of the result.
absl::StatusOr<Picks> PicksOf(const Rewriter& rewriter, const Node& resize) {
  const Graph& graph = rewriter.graph();
  const Shape& shape = *graph.value(resize.input(0)).type.shape;
  const Shape strides = StridesOf(shape);
  Tensors inputs = {Tensor::FromInts(DType::kFloat64, shape, StridedOffsets(shape, strides))};
  for (const ValueId id : resize.inputs().subspan(1))
    inputs.push_back(graph.SmallConstant(id).value_or(Tensor()));
  ThreadPool pool;
  ABSL_ASSIGN_OR_RETURN(const Tensors outputs,
                        rewriter.ops().Find(resize)->eval({resize, inputs, pool}));
  const std::vector<int64_t> offsets = outputs[0].ToInts();
  const Shape steps = StridesOf(outputs[0].shape());
  Picks picks(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    for (int64_t i = 0; i < outputs[0].shape()[axis]; ++i)
      picks[axis].push_back(offsets[i * steps[axis]] / strides[axis] % shape[axis]);
  }
  return picks;
}

absl::Status Respell(Rewriter& rewriter, const Fact& fact, NodeId id, const Picks& picks) {
  Replacement respelled(rewriter, id, EditClass::kExact,
                        "picked a Resize's pixels in a way that the target gets right");
  respelled.edit().Cite(fact);
  respelled.edit().DropErasedEncodings("it belonged to a parameter of a Resize that was replaced");
  for (const auto& form : fact.forms->accepted) {
    Node resize = respelled.original();
    for (const auto& [name, text] : form) {
      if (resize.Find<std::string>(name)) resize.attributes[name] = text;
    }
    if (rewriter.ops().FlowOf(resize) == Flow::kSelects && HasForm(*fact.forms, resize) &&
        PicksOf(rewriter, resize).value_or(Picks()) == picks) {
      return respelled.Commit(std::move(resize));
    }
  }
  ValueId picked = respelled.original().input(0);
  for (int64_t axis = 0; axis < std::ssize(picks); ++axis) {
    if (picks[axis] == Progression(0, respelled.ShapeOf(picked)[axis])) continue;
    picked = respelled.Add({"Gather", {picked, respelled.Ints(picks[axis])}, {}, {{"axis", axis}}});
  }
  return respelled.CommitReshaped(picked);
}

}  // namespace

// A nearest Resize gets an accepted mode that picks the same pixels, or else a Gather for each
// axis.
absl::Status RespellResize(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Fact* fact = rewriter.profile().Find(&Fact::forms, "Resize");
  return ForEachNode(graph, "Resize", [&](NodeId id, const Node& node) {
    if (fact == nullptr || HasForm(*fact->forms, node) ||
        rewriter.ops().FlowOf(node) != Flow::kSelects)
      return absl::OkStatus();
    const absl::StatusOr<Picks> picks = HasStaticShapes(graph, node)
                                            ? PicksOf(rewriter, node)
                                            : Unsupported("its sizes are not all known");
    if (picks.ok()) return Respell(rewriter, *fact, id, *picks);
    rewriter.Decline(id, "dynamic-shape", std::string(picks.status().message()));
    return absl::OkStatus();
  });
}

}  // namespace qconv
