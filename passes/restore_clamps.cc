#include <algorithm>
#include <utility>
#include <vector>

#include "converter/analysis/ranges.h"
#include "converter/ops/qdq.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// Whether the target will apply the value's grid as it is, for every reader.
bool GridSurvives(const Rewriter& rewriter, const Value& value) {
  const Profile& profile = rewriter.profile();
  const Encoding& grid = *value.encoding();
  const bool changes = (profile.Find(&Fact::only_int8) != nullptr && grid.type().bits != 8) ||
                       (profile.Find(&Fact::zero_centred) != nullptr && !grid.symmetric());
  return !changes && !value.is_output && std::ranges::all_of(value.uses, [&](Use use) {
    return profile.Find(&Fact::integer, rewriter.graph().node(use.node).op) != nullptr;
  });
}

// An input cannot have a Clip before it.
bool IsClippedAfter(const Graph& graph, RangeAnalysis& ranges, const Value& input) {
  return std::ranges::all_of(input.uses, [&](Use use) {
    const Node& reader = graph.node(use.node);
    const auto is_inside = [&](ValueId bound) {
      return input.encoding()
          ->range()
          .Widened(input.encoding()->scale())
          .Contains(ranges.Of(bound));
    };
    return reader.Is("Clip") && is_inside(reader.input(1)) && is_inside(reader.input(2));
  });
}

}  // namespace

// Quantizers drop a Relu whose grid starts at zero. If the runtime then drops the Q/DQ pair, the
// Relu is gone. A Clip to the grid's range changes no result, and stays.
absl::Status RestoreClamps(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Fact* fact = rewriter.profile().Find(&Fact::drops_qdq_pairs);
  if (fact == nullptr) return absl::OkStatus();
  RangeAnalysis ranges(graph, rewriter.ops());
  std::vector<ValueId> clamped = graph.Values();
  std::erase_if(clamped, [&](ValueId id) {
    const Value& value = graph.value(id);
    if (value.constant || value.encoding() == nullptr || !value.encoding()->per_tensor() ||
        GridSurvives(rewriter, value))
      return true;
    if (value.is_input) return IsClippedAfter(graph, ranges, value);
    return graph.ProducerOf(id)->Is(kDequantize) || !ranges.MayClip(id);
  });
  for (const ValueId id : clamped) {
    const Value& value = graph.value(id);
    Edit edit =
        rewriter.Begin(EditClass::kExact,
                       "wrote an encoding's range as a Clip, which stays if its Q/DQ pair goes");
    edit.Cite(*fact);
    const Node* producer = graph.ProducerOf(id);
    if (producer != nullptr && producer->Is(kRequantize)) {
      edit.Remove(value.producer);
      Node clip = ClipNode(edit, producer->input(0), value.encoding()->range(), value.name);
      clip.outputs = {id};
      edit.Define(std::move(clip));
    } else {
      SpellOutClamp(edit, graph, id, "_unclipped",
                    value.is_input ? CopiedFrom(value) : QuantState::None());
    }
    ABSL_RETURN_IF_ERROR(rewriter.Commit(std::move(edit)));
  }
  return absl::OkStatus();
}

}  // namespace qconv
