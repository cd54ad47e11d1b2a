#include "converter/proof/barriers.h"

#include <algorithm>
#include <map>
#include <set>

#include "converter/analysis/clamps.h"
#include "converter/quant/grids.h"

namespace qconv {
namespace {

// Of a clamp's range. A smaller overshoot could be lost among the roundings.
constexpr double kClearOvershoot = 0.02;

// What a clamp is applied to, and its bounds.
struct Clamping {
  ValueId tensor;
  Interval bounds;
  Interval possible;
};

Clamping OfGrid(const Graph& graph, const OpRegistry& ops, ValueId id) {
  const NodeId producer = graph.value(id).producer;
  return {id, graph.GridOf(id) == nullptr ? Interval{} : graph.GridOf(id)->range(),
          producer == NodeId::kNone ? Interval{} : RangeAnalysis(graph, ops).Produced(producer)};
}

std::vector<Clamping> GuardedBy(const Graph& graph, const OpRegistry& ops, const Barrier& barrier) {
  const ValueId before = graph.Find(barrier.tensor);
  if (barrier.guards == Clamp::kOfInput) return {OfGrid(graph, ops, ClampedAt(graph, ops, before))};
  std::vector<Clamping> clamps;
  for (const Use use : graph.value(before).uses) {
    if (!IsBarrier(graph, graph.node(use.node)) || use.operand != 0) continue;
    for (const Use next : graph.value(graph.node(use.node).output()).uses) {
      const Node& reader = graph.node(next.node);
      const std::optional<Interval> passed = PassedRange(graph, reader);
      clamps.push_back(passed ? Clamping{before, *passed, graph.GridOf(before)->range()}
                              : OfGrid(graph, ops, reader.output()));
    }
  }
  return clamps;
}

}  // namespace

std::vector<Barrier> BarriersOf(const Variant& variant, const Profile& profile) {
  const Graph& graph = variant.graph();
  std::map<std::string, std::vector<const Fact*>> reasons;  // by the tensor before the barrier
  for (const EditRecord& edit : variant.journal.edits) {
    const auto fact = std::ranges::find(profile.facts, edit.fact, &Fact::id);
    if (fact == profile.facts.end() || !fact->AsksForBarrier()) continue;
    for (const NodeId id : edit.added_or_rewired) {
      if (graph.contains(id) && IsBarrier(graph, graph.node(id)))
        reasons[graph.value(graph.node(id).input(0)).name].push_back(&*fact);
    }
  }
  std::vector<Barrier> barriers;
  for (const NodeId id : graph.Nodes()) {
    if (!IsBarrier(graph, graph.node(id))) continue;
    const auto facts = reasons.extract(graph.value(graph.node(id).input(0)).name);
    if (facts.empty()) continue;
    Barrier& barrier = barriers.emplace_back(id, facts.key(), facts.mapped().front()->id);
    for (const Fact* fact : facts.mapped()) {
      if (fact->guards) barrier.guards = fact->guards;
      if (fact->forgets_input_clamp) barrier.guards = Clamp::kOfInput;
    }
  }
  return barriers;
}

Graph WithoutBarriers(const Graph& part, const TensorNames& tensors) {
  Graph graph = part;
  for (const NodeId id : part.Nodes()) {
    const Node& node = part.node(id);
    if (!IsBarrier(part, node) || !tensors.contains(part.value(node.input(0)).name) ||
        part.value(node.output()).is_output)
      continue;
    for (const Use use : part.value(node.output()).uses) graph.SetOperand(use, node.input(0));
    graph.RemoveNode(id);
    graph.RemoveValue(node.output());
  }
  return graph;
}

absl::Status MeasureUnclamped(const Trial& trial, const std::vector<Barrier>& barriers,
                              std::map<std::string, NoiseMeter>& losses) {
  const Graph& graph = trial.final;
  std::set<ValueId> fused;  // from before each barrier to the first op that computes
  for (const Barrier& barrier : barriers) {
    fused.insert(graph.Find(barrier.tensor));
    for (const Node* node = &graph.node(barrier.node); node != nullptr;) {
      const Value& output = graph.value(node->output());
      fused.insert(node->output());
      const bool goes_on =
          (IsBarrier(graph, *node) || trial.ops.OnlyMoves(*node)) && output.has_one_reader();
      node = goes_on ? &graph.node(output.uses.begin()->node) : nullptr;
    }
  }
  Interpreter interpreter(graph, trial.ops, trial.pool, {Mode::kSimulated, trial.ties});
  const auto run = [&](Treatment of_fused) {
    return interpreter.Run(trial.inputs, {.treatment = [&](const Value&, ValueId id) {
                             return fused.contains(id) ? of_fused : Treatment::kRound;
                           }});
  };
  ABSL_ASSIGN_OR_RETURN(const Tensors clamped, run(Treatment::kClampOnly));
  ABSL_ASSIGN_OR_RETURN(const Tensors unclamped, run(Treatment::kLeave));
  for (size_t i = 0; i < clamped.size(); ++i)
    losses[graph.value(graph.outputs()[i]).name].Add(clamped[i], unclamped[i]);
  return absl::OkStatus();
}

bool ReachesClamp(const Trial& trial, const Barrier& barrier) {
  const Graph& graph = trial.final;
  std::map<std::string, Interval> seen;
  const auto note = [&](const Value& value, const Tensor& numbers) {
    if (value.is_float() && numbers.size() > 0) seen[value.name] = ChannelRanges(numbers, {})[0];
  };
  Interpreter interpreter(graph, trial.ops, trial.pool, {Mode::kSimulated, trial.ties});
  if (!interpreter.Run(trial.inputs, {.observe_unrounded = note}).ok()) return false;
  return std::ranges::all_of(GuardedBy(graph, trial.ops, barrier), [&](const Clamping& clamp) {
    const Interval numbers = seen[graph.value(clamp.tensor).name];
    const Interval held = clamp.possible.ClampedTo(clamp.bounds);
    const Interval outer = clamp.bounds.Widened(kClearOvershoot * (held.hi - held.lo));
    const bool passes_low = numbers.lo < outer.lo;
    const bool passes_high = numbers.hi > outer.hi;
    return (passes_low || passes_high) && (passes_low || clamp.possible.lo >= outer.lo) &&
           (passes_high || clamp.possible.hi <= outer.hi);
  });
}

}  // namespace qconv
