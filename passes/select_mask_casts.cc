#include <set>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/analysis/ranges.h"
#include "passes/builtin.h"
#include "passes/support/replacement.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

constexpr int kMostHopsToGrid = 4;

// The integer tensor whose numbers a Cast reads, behind any moves.
ValueId SourceOf(const Rewriter& rewriter, const Node& cast) {
  ValueId id = cast.input(0);
  while (const Node* producer = rewriter.graph().ProducerOf(id)) {
    const OpDef* def = rewriter.ops().Find(*producer);
    if (def == nullptr || !(def->reshapes || producer->Is("Expand") || producer->Is("Transpose") ||
                            producer->Is("Slice")))
      break;
    id = producer->input(0);
  }
  return id;
}

// The range that the nearest grids allow a value.
Interval Allowed(const Graph& graph, RangeAnalysis& ranges, ValueId id, int hops_left) {
  const Value& value = graph.value(id);
  if (value.encoding()) return value.encoding()->range();
  if (value.is_output || value.uses.empty() || hops_left == 0) return {};
  Interval allowed = Interval::Empty();
  for (const Use use : value.uses) {
    const Node& reader = graph.node(use.node);
    if (reader.outputs.size() != 1) return {};
    allowed =
        allowed.Hull(ranges.Needed(use, Allowed(graph, ranges, reader.output(), hops_left - 1)));
  }
  return allowed;
}

}  // namespace

// A Cast of an integer mask would run in float, and a choice between 0 and 1 does not. A tensor is
// taken for a mask if the grids after any of its Casts allow nothing beyond 0 to 1.
absl::Status SelectMaskCasts(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Fact* fact = rewriter.profile().Find(&Fact::casts_from, "Cast");
  if (fact == nullptr) return absl::OkStatus();
  std::vector<NodeId> casts = graph.Nodes();
  std::erase_if(casts, [&](NodeId id) {
    const Node& node = graph.node(id);
    if (!node.Is("Cast")) return true;
    const DType from = graph.value(node.input(0)).type.dtype;
    return !IsInteger(from) || absl::c_linear_search(*fact->casts_from, from) ||
           graph.value(node.output()).type.dtype != DType::kFloat32;
  });
  if (casts.empty()) return absl::OkStatus();

  std::set<ValueId> masks;
  RangeAnalysis ranges(graph, rewriter.ops());
  for (const NodeId id : casts) {
    const Interval allowed = Allowed(graph, ranges, graph.node(id).output(), kMostHopsToGrid);
    if (Interval{0, 1}.Widened(0.01).Contains(allowed))
      masks.insert(SourceOf(rewriter, graph.node(id)));
  }
  for (const NodeId id : casts) {
    const ValueId source = SourceOf(rewriter, graph.node(id));
    if (!masks.contains(source)) {
      rewriter.Decline(id, "not-a-mask", "no grid shows that its integers are only 0 and 1");
      continue;
    }
    Replacement choice(rewriter, id, EditClass::kExact,
                       "wrote the Cast of a mask as a choice between 0 and 1");
    choice.edit().Cite(*fact);
    choice.edit().Assume({source});
    const ValueId mask = choice.original().input(0);
    const ValueId zero = choice.edit().AddParameter(graph.NameOf(id) + "_zero",
                                                    Tensor(graph.value(mask).type.dtype, {}));
    ABSL_RETURN_IF_ERROR(choice.Commit(
        {"Where", {choice.Add({"Greater", {mask, zero}}), choice.Scalar(1), choice.Scalar(0)}}));
  }
  return absl::OkStatus();
}

}  // namespace qconv
