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

// The nodes were all there, and something else was not right.
struct NearMiss {
  std::string code;
  std::string reason;
};

struct MatchResult {
  std::optional<Match> match;
  std::optional<NearMiss> near_miss;
};

// Tries every spelling and, for commutative ops, both operand orders, with `root` as the rule's
// last node. Reads the graph only.
MatchResult MatchRule(const Rule& rule, const Graph& graph, const OpRegistry& ops, NodeId root);

}  // namespace qconv

#endif  // QCONV_MATCH_MATCHER_H_
