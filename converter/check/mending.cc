#include "converter/check/mending.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <string>

namespace qconv {
namespace {

// The tensors, with the outputs of all the given graph's nodes that their producers came from.
std::set<std::string> WithForerunners(std::set<std::string> tensors, const Graph& given,
                                      const Graph& converted, const Journal& journal) {
  std::set<NodeId> nodes;
  for (const std::string& name : tensors) {
    if (const ValueId id = converted.Find(name); id != ValueId::kNone)
      nodes.insert(converted.value(id).producer);
  }
  for (const EditRecord& edit : journal.edits | std::views::reverse) {
    // A node that was only rewired stands for none of those that the edit removed.
    const auto added = std::span(edit.added_or_rewired).last(edit.added_text.size());
    if (std::ranges::any_of(added, [&](NodeId id) { return nodes.contains(id); }))
      nodes.insert(edit.removed.begin(), edit.removed.end());
  }
  for (const NodeId id : nodes) {
    if (given.contains(id)) tensors.insert(given.NameOf(id));
  }
  return tensors;
}

}  // namespace

void MarkMended(Findings& findings, const Findings& remaining, const Graph& given,
                const Graph& converted, const Journal& journal) {
  std::map<Code, std::set<std::string>> left;
  std::set<std::string> faulty_ops;
  for (const Finding& finding : remaining) {
    left[finding.code].insert(finding.tensor);
    if (finding.severity == Severity::kError && !finding.op.empty())
      faulty_ops.insert(finding.tensor);
  }
  for (auto& [code, tensors] : left) tensors = WithForerunners(tensors, given, converted, journal);
  faulty_ops = WithForerunners(faulty_ops, given, converted, journal);
  for (Finding& finding : findings) {
    // To trade one error of an op for another is no mend.
    const bool is_still_faulty = finding.severity == Severity::kError && !finding.op.empty() &&
                                 faulty_ops.contains(finding.tensor);
    finding.mended = !is_still_faulty && !left[finding.code].contains(finding.tensor);
  }
}

}  // namespace qconv
