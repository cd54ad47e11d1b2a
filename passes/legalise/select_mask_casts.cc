#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "converter/analysis/clamps.h"
#include "converter/analysis/ranges.h"
#include "converter/target/judge.h"
#include "passes/builtin.h"
#include "passes/repair/masks.h"
#include "passes/support/common_edits.h"
#include "passes/support/replacement.h"

namespace qconv {
namespace {

constexpr int kMostHopsToGrid = 4;

// The integer tensor whose numbers a Cast reads, behind any moves.
ValueId SourceOf(const Rewriter& rewriter, const Node& cast) {
  ValueId id = cast.input(0);
  for (const Node* producer = rewriter.graph().ProducerOf(id);
       producer != nullptr && rewriter.ops().OnlyMoves(*producer);
       producer = rewriter.graph().ProducerOf(id))
    id = producer->input(0);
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

// Whether a grid after the value, with nothing but constants between, was measured on numbers
// past 1.
bool WasSeenPastOne(const Graph& graph, RangeAnalysis& ranges, ValueId id) {
  const auto is_alone = [&](Use use) {
    return std::ranges::all_of(graph.node(use.node).operands, [&](ValueId operand) {
      return operand == id || operand == ValueId::kNone || graph.value(operand).constant;
    });
  };
  if (graph.GridOf(id) == nullptr && !std::ranges::all_of(graph.value(id).uses, is_alone))
    return false;
  const Interval allowed = Allowed(graph, ranges, id, /*hops_left=*/1);
  return allowed.bounded() && allowed.hi > kBeyondASwitch;
}

// Whether the integers index a table of more than two rows, or are compared with a number past 1.
bool IsReadAsMoreThanMask(const Rewriter& rewriter, ValueId id) {
  const Graph& graph = rewriter.graph();
  return std::ranges::any_of(graph.value(id).uses, [&](Use use) {
    const Node& reader = graph.node(use.node);
    if (use.operand == 0 && rewriter.ops().OnlyMoves(reader))
      return IsReadAsMoreThanMask(rewriter, reader.output());
    if (rewriter.ops().RoleOf(graph, use) == Role::kIndices) {
      const Shape table = graph.value(reader.input(0)).type.shape.value_or(Shape());
      const absl::StatusOr<int> axis = NormalizeAxis(reader.Int("axis"), table.size());
      return axis.ok() && table[*axis] > 2;
    }
    const bool compares = reader.operands.size() == 2 && reader.output() != ValueId::kNone &&
                          graph.value(reader.output()).type.dtype == DType::kBool;
    const std::optional<Tensor> other =
        compares ? graph.SmallConstant(reader.input(1 - use.operand)) : std::nullopt;
    return other && std::ranges::any_of(other->ToDoubles(), [](double x) { return x > 1; });
  });
}

}  // namespace

// Before: y = Cast<to = float>(mask)
// After:  y = Where(Greater(mask, 0), 1.0, 0.0)
//
// The Cast would run in float, and the choice does not. A tensor is assumed to be a mask if the
// grids after one of its Casts allow nothing beyond 0 to 1, and neither the graph nor a sample says
// otherwise.
absl::Status SelectMaskCasts(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Fact* fact = rewriter.profile().Find(&Fact::casts_from, "Cast");
  if (fact == nullptr) return absl::OkStatus();
  std::vector<NodeId> casts = graph.Nodes();
  Judge judge(rewriter.profile(), rewriter.ops(), graph);
  std::erase_if(casts, [&](NodeId id) {
    constexpr auto kOfOps = std::to_array<std::string_view>({"integer-ops"});
    const Node& node = graph.node(id);
    return !node.Is("Cast") || !IsInteger(graph.value(node.input(0)).type.dtype) ||
           graph.value(node.output()).type.dtype != DType::kFloat32 ||
           judge.ViolationsAt(id, kOfOps).empty();
  });
  if (casts.empty()) return absl::OkStatus();

  std::set<ValueId> masks;
  std::set<ValueId> disproved;
  std::set<NodeId> clamped;  // to 0 and 1 exactly, so that the choice is right for any integer
  RangeAnalysis ranges(graph, rewriter.ops());
  for (const NodeId id : casts) {
    const ValueId source = SourceOf(rewriter, graph.node(id));
    const Interval allowed = Allowed(graph, ranges, graph.node(id).output(), kMostHopsToGrid);
    if (Interval{0, 1}.Widened(0.01).Contains(allowed)) masks.insert(source);
    if (allowed.bounded() && LeavesAlone({0, 1}, allowed)) clamped.insert(id);
    if (WasSeenPastOne(graph, ranges, graph.node(id).output()) ||
        IsReadAsMoreThanMask(rewriter, source) ||
        rewriter.options().cautions.disproved.contains(graph.value(source).name))
      disproved.insert(source);
  }
  for (const NodeId id : casts) {
    const ValueId source = SourceOf(rewriter, graph.node(id));
    const bool is_mask = masks.contains(source) && !disproved.contains(source);
    if (!is_mask && !clamped.contains(id)) {
      rewriter.Decline(id, "not-a-mask",
                       masks.contains(source)
                           ? "the graph or a sample shows that its integers are not only 0 and 1"
                           : "no grid shows that its integers are only 0 and 1");
      continue;
    }
    Replacement choice(rewriter, id, is_mask ? EditClass::kExact : EditClass::kUnround,
                       "wrote the Cast of a mask as a choice between 0 and 1");
    choice.edit().Cite(*fact);
    if (is_mask) choice.edit().Assume({source});
    const ValueId mask = choice.original().input(0);
    const ValueId zero = choice.edit().AddParameter(graph.NameOf(id) + "_zero",
                                                    Tensor(graph.value(mask).type.dtype, {}));
    ABSL_RETURN_IF_ERROR(choice.Commit(
        {"Where", {choice.Add({"Greater", {mask, zero}}), choice.Scalar(1), choice.Scalar(0)}}));
  }
  return absl::OkStatus();
}

}  // namespace qconv
