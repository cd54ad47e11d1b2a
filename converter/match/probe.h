#ifndef QCONV_MATCH_PROBE_H_
#define QCONV_MATCH_PROBE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "converter/match/matcher.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// What became of one rule in a conversion.
struct RuleAccount {
  struct Miss : NearMiss {
    std::string tensor;  // that the pattern would end in
  };

  std::string rule;
  bool active = true;
  bool tried = false;
  int64_t applied = 0;
  std::string last_ops;      // that the pattern ends in
  std::vector<Miss> misses;  // the nearest first
};

// Tries a rule on the graph each time the rules are about to run, and remembers how near it came.
class RuleProbe {
 public:
  RuleProbe(const Rule& rule, bool active) : rule_(rule), active_(active) {}

  void Observe(const Graph& graph, const OpRegistry& ops);
  RuleAccount Conclude(const Graph& final, const Journal& journal) const;

 private:
  struct Place {
    std::string tensor;
    NodeId first_node = NodeId::kNone;
    NodeId matched = NodeId::kNone;
    std::optional<NearMiss> miss;
  };

  NearMiss WhyUnapplied(NodeId root, const Graph& final, const Journal& journal) const;

  const Rule& rule_;
  bool active_;
  bool tried_ = false;
  std::map<ValueId, Place> places_;
};

}  // namespace qconv

#endif  // QCONV_MATCH_PROBE_H_
