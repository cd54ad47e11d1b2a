#include "converter/verify/reference.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "converter/quant/grids.h"

namespace qconv {
namespace {

// A row that is masked entirely has no right answer, and is uniform after a repair. The reference
// agrees if it saturates too, this far below the repair, where no masked score has any weight.
constexpr double kFurtherDown = 30;

// Each repaired value, with its new range.
std::map<ValueId, Interval> RepairedValues(const Graph& input, const Graph& final,
                                           const Journal& journal) {
  std::map<ValueId, Interval> repaired;
  for (const EditRecord& edit : journal.edits) {
    if (edit.edit_class != EditClass::kRepair || edit.amends_input) continue;
    for (const ValueChange& change : edit.changes) {
      if (change.after && change.after->encoding() && input.contains(change.value))
        repaired[change.value] = change.after->encoding()->range();
    }
  }
  // An op that did nothing was removed before the repair, and with it a tensor on a spoiled grid.
  const auto spread = [&](ValueId from, ValueId to) {
    if (from == ValueId::kNone || to == ValueId::kNone || !repaired.contains(from) ||
        final.contains(to))
      return;
    const Encoding* grid = input.value(to).encoding();
    if (grid == nullptr || grid->range().magnitude() > repaired[from].magnitude())
      repaired.emplace(to, repaired[from]);
  };
  const std::vector<NodeId> nodes = repaired.empty() ? std::vector<NodeId>() : input.Nodes();
  for (const NodeId id : nodes) spread(input.node(id).input(0), input.node(id).output());
  for (const NodeId id : nodes | std::views::reverse) {
    if (input.node(id).operands.size() == 1 || input.node(id).Is("Reshape"))
      spread(input.node(id).output(), input.node(id).input(0));
  }
  return repaired;
}

}  // namespace

Graph Restored(Graph graph, const Journal& journal) {
  for (const EditRecord& edit : journal.edits) {
    for (const auto& [id, numbers] : edit.originals) {
      if (graph.contains(id) && graph.value(id).is_dangling()) graph.SetConstant(id, numbers);
    }
  }
  return graph;
}

Graph ReferenceGraph(const Graph& input, const Graph& final, const Journal& journal) {
  Graph reference = Restored(input, journal);
  for (const ValueId id : final.Values()) {
    const Quantized* quantized = final.value(id).quant.quantized();
    if (quantized != nullptr && quantized->origin == Origin::kCalibrated && input.contains(id) &&
        !final.value(id).constant)
      reference.SetState(id, final.value(id).quant);
  }
  for (const EditRecord& edit : journal.edits) {
    for (const ValueChange& change : edit.changes) {
      if (edit.amends_input && input.contains(change.value))
        reference.SetState(change.value, *change.after);
    }
  }
  for (const auto& [id, range] : RepairedValues(input, final, journal)) {
    const bool feeds_softmax = std::ranges::any_of(
        input.value(id).uses, [&](Use use) { return input.node(use.node).Is("Softmax"); });
    const absl::StatusOr<Encoding> fine =
        CoveringGrid(range.Widened(kFurtherDown), {.bits = 30, .is_signed = true});
    reference.SetState(id, feeds_softmax && fine.ok() ? QuantState::On(*fine, Origin::kUser, "")
                                                      : QuantState::None());
  }
  return reference;
}

Graph WithoutNewRoundings(Graph final, const Graph& input, const Journal& journal) {
  for (const EditRecord& edit : journal.edits) {
    for (const auto& [id, numbers] : edit.originals) {
      if (final.contains(id) && final.value(id).type.shape == numbers.shape())
        final.SetConstant(id, numbers);
    }
  }
  for (const NodeId id : final.Nodes()) {
    if (!final.node(id).Is("Cast") || input.contains(final.node(id).output()) ||
        final.value(final.node(id).output()).type.dtype != DType::kFloat16)
      continue;
    Node cast = final.node(id);
    cast.attributes["to"] = static_cast<int64_t>(DType::kFloat32);
    final.RemoveNode(id);
    final.AddNode(std::move(cast));
  }
  return final;
}

}  // namespace qconv
