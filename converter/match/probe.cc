#include "converter/match/probe.h"

#include <algorithm>
#include <limits>
#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

namespace qconv {
namespace {

std::set<std::string> LastOps(const Rule& rule) {
  std::set<std::string> ops;
  for (const NodeText& text : rule.spellings.at(rule.root())) ops.insert(text.op);
  return ops;
}

}  // namespace

void RuleProbe::Observe(const Graph& graph, const OpRegistry& ops) {
  tried_ = true;
  const std::set<std::string> last_ops = LastOps(rule_);
  for (const NodeId id : graph.Nodes()) {
    if (!last_ops.contains(graph.node(id).op)) continue;
    Place& place =
        places_.try_emplace(graph.node(id).output(), Place{graph.NameOf(id), id}).first->second;
    const MatchResult result = MatchRule(rule_, graph, ops, id, Misses::kAny);
    if (result.match) {
      place.matched = id;
    } else if (result.near_miss && (!place.miss || result.near_miss->IsNearerThan(*place.miss))) {
      place.miss = result.near_miss;
    }
  }
}

NearMiss RuleProbe::WhyUnapplied(NodeId root, const Graph& final, const Journal& journal) const {
  if (!active_) return NearMiss{"not-applied", "it matches, and is not in use"};
  for (const Decline& decline : journal.declines) {
    std::string_view reason = decline.reason;
    if (final.contains(root) && decline.node == final.Describe(final.node(root)) &&
        absl::ConsumePrefix(&reason, absl::StrCat(rule_.name, ": ")))
      return NearMiss{decline.code, std::string(reason)};
  }
  for (const EditRecord& edit : journal.edits) {
    if (absl::c_linear_search(edit.removed, root)) {
      return NearMiss{"not-applied",
                      absl::StrCat("it matches, but another edit took the node: ", edit.reason)};
    }
  }
  return NearMiss{"not-applied", "it matches, but its turn did not come"};
}

RuleAccount RuleProbe::Conclude(const Graph& final, const Journal& journal) const {
  RuleAccount account{.rule = rule_.name,
                      .active = active_,
                      .tried = tried_,
                      .last_ops = absl::StrJoin(LastOps(rule_), " or ")};
  std::set<NodeId> taken;
  for (const EditRecord& edit : journal.edits) {
    if (edit.rule != rule_.name) continue;
    ++account.applied;
    taken.insert(edit.removed.begin(), edit.removed.end());
  }
  for (const auto& [id, place] : places_) {
    if (taken.contains(place.matched) || taken.contains(place.first_node)) continue;
    if (place.matched != NodeId::kNone) {
      account.misses.push_back({WhyUnapplied(place.matched, final, journal), place.tensor});
      account.misses.back().nodes = std::numeric_limits<int64_t>::max();
    } else if (place.miss) {
      account.misses.push_back({*place.miss, place.tensor});
    }
  }
  std::ranges::stable_sort(account.misses, &NearMiss::IsNearerThan);
  return account;
}

}  // namespace qconv
