#include <utility>
#include <vector>

#include "converter/analysis/ranges.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// The tensor whose grid clamped these numbers. A target looks through the moves after it.
ValueId ClampedAt(const Rewriter& rewriter, ValueId id) {
  const Graph& graph = rewriter.graph();
  while (const Node* move = graph.ProducerOf(id)) {
    const OpDef* def = rewriter.ops().Find(*move);
    if (def == nullptr || !(def->reshapes || move->Is("Transpose")) ||
        !ShareGrid(graph.value(move->input(0)), graph.value(id)))
      break;
    id = move->input(0);
  }
  return id;
}

// Whether the reader's result depends on the clamp of this operand's grid.
bool ClampMatters(const Rewriter& rewriter, RangeAnalysis& ranges, Use use) {
  const Graph& graph = rewriter.graph();
  const Node& reader = graph.node(use.node);
  const Value& input = graph.value(ClampedAt(rewriter, reader.input(use.operand)));
  const Encoding* output = graph.value(reader.output()).encoding();
  const OpDef* def = rewriter.ops().Find(reader);
  if (output == nullptr || def == nullptr) return false;
  const Interval clamp = input.encoding()->range();
  const Interval arriving =
      input.producer == NodeId::kNone ? Interval{} : ranges.Produced(input.producer);
  const Interval felt = arriving.ClampedTo(ranges.Needed(use, output->range()));
  if (clamp.Widened(2 * input.encoding()->scale()).Contains(felt)) return false;
  // The output's own grid may clamp just as much.
  if (!def->preimage && def->FlowOf(reader) != Flow::kSelects) return true;
  const Interval results = def->range ? ranges.Produced(use.node) : clamp;
  return !results.Widened(2 * output->scale()).Contains(output->range());
}

const Fact* CauseOfBarrier(const Rewriter& rewriter, RangeAnalysis& ranges, Use use) {
  const Graph& graph = rewriter.graph();
  const Node& reader = graph.node(use.node);
  const ValueId id = reader.operands[use.operand];
  const Value& input = graph.value(id);
  if (input.constant || input.encoding() == nullptr || !input.encoding()->per_tensor() ||
      !reader.domain.empty())
    return nullptr;
  for (const Fact& fact : rewriter.profile().facts) {
    if (fact.barrier && fact.AppliesAfter(graph.ProducerOf(id)) && fact.Endangers(graph, reader))
      return &fact;
    if (fact.forgets_input_clamp && fact.AppliesTo(reader.op) &&
        fact.AppliesAfter(graph.ProducerOf(ClampedAt(rewriter, id))) &&
        ClampMatters(rewriter, ranges, use))
      return &fact;
  }
  return nullptr;
}

}  // namespace

// Max(a, a) changes no number, and no optimiser that is known looks through it.
absl::Status InsertBarriers(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  std::vector<std::pair<Use, const Fact*>> places;
  RangeAnalysis ranges(graph, rewriter.ops());
  for (const NodeId id : graph.Nodes()) {
    for (const Use use : rewriter.ops().FloatOperands(graph, id, Role::kData)) {
      if (const Fact* fact = CauseOfBarrier(rewriter, ranges, use)) places.emplace_back(use, fact);
    }
  }
  for (const auto& [use, fact] : places) {
    const ValueId id = graph.node(use.node).input(use.operand);
    Edit edit = rewriter.Begin(EditClass::kExact,
                               "put a barrier between two ops that the target would fuse wrongly");
    edit.Cite(*fact);
    edit.Rewire(use, edit.Add({"Max", {id, id}}, graph.value(id).name + "_barrier",
                              CopiedFrom(graph.value(id))));
    ABSL_RETURN_IF_ERROR(rewriter.Commit(std::move(edit)));
  }
  return absl::OkStatus();
}

}  // namespace qconv
