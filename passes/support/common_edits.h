#ifndef QCONV_PASSES_SUPPORT_COMMON_EDITS_H_
#define QCONV_PASSES_SUPPORT_COMMON_EDITS_H_

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/rewrite/rewriter.h"

namespace qconv {

// Edits that several passes make.

// Whether nothing is said of a value: it has no grid, no width and no wish to stay float.
inline bool IsBare(const Value& value) {
  return value.quant.unspecified() != nullptr && value.quant.entry == EntryId::kNone;
}

// Whether it is a constant that holds nothing else.
bool IsAllZeros(const Value& value);

// Calls `visit` on each node in order, but for those that an earlier call removed.
absl::Status ForEachNode(const Graph& graph, const std::function<absl::Status(NodeId)>& visit);

// The same for the nodes of one standard op.
absl::Status ForEachNode(const Graph& graph, std::string_view op,
                         const std::function<absl::Status(NodeId, const Node&)>& visit);

// Whether one state can stand for the input and the output of an op that only passes numbers on.
inline bool CanMerge(const Value& input, const Value& output) {
  return IsBare(output) || ShareGrid(input, output) || (IsBare(input) && input.has_one_reader());
}

// Removes a node that returns `input` unchanged, if their states and names allow. Returns whether
// it did.
absl::StatusOr<bool> Bypass(Rewriter& rewriter, NodeId id, ValueId input,
                            const std::string& reason);

// Makes a value's producer write a new value instead, and returns that. The caller must define the
// old value anew.
ValueId Detach(Edit& edit, const Graph& graph, ValueId id, std::string_view suffix,
               QuantState state);

// Makes a value's producer write a new value in `state`, from which a Requantize computes the old.
void RequantizeAfter(Edit& edit, const Graph& graph, ValueId id, std::string_view suffix,
                     QuantState state);

// The same, for one output of a node that the caller defines anew. Returns what it is to write.
ValueId RequantizedInto(Edit& edit, ValueId id, std::string_view suffix, QuantState state);

inline Node CastNode(DType to, ValueId input, std::vector<ValueId> outputs = {}) {
  return {"Cast", {input}, std::move(outputs), {{"to", static_cast<int64_t>(to)}}};
}

// A Clip of `input` to `range`, with constants of its own and no outputs yet.
Node ClipNode(Edit& edit, ValueId input, Interval range, const std::string& stem);

// Clips an activation to the range of its grid, by an op of its own: before it, or after it if it
// is an input. `state` is that of the tensor that this adds.
void SpellOutClamp(Edit& edit, const Graph& graph, ValueId id, std::string_view suffix,
                   QuantState state);

// Writes a constant as the plain numbers that the simulation used, and says why its entry goes.
void Bake(Edit& edit, ValueId constant, std::string reason);

// Puts a value on a grid that holds the same numbers under other codes.
void Renumber(Edit& edit, ValueId id, const Encoding& grid);

// The state of a value that takes its neighbour's grid.
QuantState CopiedFrom(const Value& neighbour);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_COMMON_EDITS_H_
