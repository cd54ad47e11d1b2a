#ifndef QCONV_MATCH_MATCHER_H_
#define QCONV_MATCH_MATCHER_H_

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "converter/match/rule.h"
#include "converter/ops/registry.h"

namespace qconv {

struct Match {
  std::map<std::string, ValueId> values;
  std::map<std::string, Attribute> attributes;  // captured, or made by builders
  std::vector<std::pair<NodeId, const NodeText*>> nodes;
};

struct NearMiss {
  std::string code;
  std::string reason;
  bool has_all_nodes = true;  // and something else was not right
  int64_t nodes = 0;          // of the pattern that were found

  bool IsNearerThan(const NearMiss& other) const {
    return std::pair(has_all_nodes, nodes) > std::pair(other.has_all_nodes, other.nodes);
  }
};

// Which misses a match tells of.
enum class Misses : uint8_t { kWithAllNodes, kAny };

struct MatchResult {
  std::optional<Match> match;
  std::optional<NearMiss> near_miss;
};

// Tries every spelling and, for commutative ops, both operand orders, with `root` as the rule's
// last node. Reads the graph only.
MatchResult MatchRule(const Rule& rule, const Graph& graph, const OpRegistry& ops, NodeId root,
                      Misses misses = Misses::kWithAllNodes);

}  // namespace qconv

#endif  // QCONV_MATCH_MATCHER_H_
