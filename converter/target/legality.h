#ifndef QCONV_TARGET_LEGALITY_H_
#define QCONV_TARGET_LEGALITY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/ops/registry.h"
#include "converter/target/profile.h"

namespace qconv {

// How a target will run a node.
enum class Execution : uint8_t {
  kInteger,
  kFloatAsUsual,        // in float, as the target runs every op of its kind
  kFloatForLackOfGrid,  // a tensor of the node has no encoding
  kNotInteger,          // in float, on the CPU, or not at all
  kMiscomputed,         // accepted, in integers, and wrong
};

struct Placement {
  Execution execution = Execution::kInteger;
  std::string reason;
  const Fact* fact = nullptr;  // that the node breaks, if the reason is one
};

// All that is wrong with the node, up to the first thing that keeps it from running in integers.
std::vector<Placement> Objections(const Profile& profile, const OpRegistry& ops, const Graph& graph,
                                  NodeId id);

// The first objection, if there is one.

Placement Place(const Profile& profile, const OpRegistry& ops, const Graph& graph, NodeId id);

// Whether the node's attributes are among those that the target computes correctly.
bool HasForm(const Forms& forms, const Node& node);

struct NarrowGrid {
  const Fact* fact;
  NarrowestGrid limit;
  ValueId value;
};

// The node's output or first input, if its grid is narrower than a fact allows.
std::optional<NarrowGrid> FindNarrowGrid(const Profile& profile, const Graph& graph,
                                         const Node& node);

struct RankLimit {
  const Fact* fact;
  double rank;
};

// The most axes that the node's tensors may have, if a fact limits them.
std::optional<RankLimit> RankLimitOf(const Profile& profile, const Graph& graph, const Node& node);

// Whether the target takes a constant weight on this grid. `channel_axis` is the consumer's.
bool TakesWeight(const WeightTypes& types, const Encoding& grid, std::optional<int> channel_axis);

// Whether the node's weight is LPBQ, in a form that both the importer and the target take.
bool TakesLpbq(const Profile& profile, const OpRegistry& ops, const Graph& graph, NodeId id);

// The highest signed code that an op's second operand may have in this type.
int64_t HighestCode(const Profile& profile, std::string_view op, CodeType type);
// Whether it takes a computed second operand on this grid.
bool TakesComputedWeight(const WeightTypes& types, const Encoding& grid);

// The fact that restricts this operand, if it is a weight that is computed at run time.
const Fact* ComputedWeightFact(const Profile& profile, const OpRegistry& ops, const Graph& graph,
                               Use use);

}  // namespace qconv

#endif  // QCONV_TARGET_LEGALITY_H_
