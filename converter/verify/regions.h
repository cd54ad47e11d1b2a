#ifndef QCONV_VERIFY_REGIONS_H_
#define QCONV_VERIFY_REGIONS_H_

#include <set>
#include <string>
#include <vector>

#include "converter/ir/graph.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// An anchor is a tensor that means the same in the input and in the final graph, so both can be
// compared there and be fed the same numbers from there on. A region is what computes one anchor
// from those before it.
class Regions {
 public:
  Regions(const Graph& input, const Graph& final, const Journal& journal);

  bool IsAnchor(ValueId id) const;
  // Whether an anchor has a grid in both graphs, and not the same.
  bool ChangedGrid(ValueId id) const;
  // The weakest promise among the edits that shaped the region which ends in `id`.
  EditClass ClassOf(ValueId id) const { return classes_[IndexOf(id)]; }

  // The rules and passes of plugins that shaped that region.
  std::set<std::string> PluginsBehind(ValueId id, const Journal& journal) const;

  // For each value, the positions in the journal of the `wanted` edits that shaped its region.
  std::vector<std::set<size_t>> EditsBehind(const Journal& journal,
                                            bool (*wanted)(const EditRecord&)) const;

  // Whether a repair gave the value other numbers than the input has.
  bool IsRepaired(ValueId id) const { return repaired_.contains(id); }

 private:
  const Graph& input_;
  const Graph& final_;
  std::vector<EditClass> classes_;
  std::set<ValueId> repaired_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_REGIONS_H_
