#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "passes/builtin.h"
#include "passes/support/pads.h"
#include "passes/support/surgery.h"

namespace qconv {

// Also writes the amounts out for all axes, since targets do not read the `axes` input.
absl::Status SplitPads(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Fact* fact = rewriter.profile().Find(&Fact::one_axis_at_a_time, "Pad");
  if (fact == nullptr) return absl::OkStatus();
  return ForEachNode(graph, "Pad", [&](NodeId id, const Node& pad) {
    const std::optional<std::vector<int64_t>> pads = KnownPads(graph, pad);
    if (!pads) {
      rewriter.Decline(id, "dynamic-shape", "its amounts or its rank are not known");
      return absl::OkStatus();
    }
    const size_t rank = pads->size() / 2;
    std::vector<std::vector<int64_t>> steps;
    for (size_t axis = 0; axis < rank; ++axis) {
      if ((*pads)[axis] == 0 && (*pads)[rank + axis] == 0) continue;
      std::vector<int64_t>& step = steps.emplace_back(2 * rank);
      step[axis] = (*pads)[axis];
      step[rank + axis] = (*pads)[rank + axis];
    }
    if (steps.size() < 2 || std::equal(pads->begin(), pads->begin() + rank, pads->begin() + rank)) {
      steps = {*pads};
    }
    if (steps.size() == 1 && !pad.has_input(3)) return absl::OkStatus();

    Edit edit = rewriter.Begin(EditClass::kExact,
                               "rewrote a Pad in the form that the target computes correctly");
    edit.Cite(*fact);
    edit.Remove(id);
    const std::string& stem = graph.value(pad.output()).name;
    Node part = pad;
    part.operands.resize(pad.has_input(2) ? 3 : 2);
    for (const std::vector<int64_t>& step : steps) {
      part.operands[1] = edit.AddParameter(stem + "_pads", Tensor::IntList(step));
      if (&step != &steps.back()) {
        part.operands[0] = edit.Add(part, stem + "_partial", QuantState::None());
      }
    }
    edit.Define(std::move(part));
    return rewriter.Commit(std::move(edit));
  });
}

}  // namespace qconv
