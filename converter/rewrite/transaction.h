#ifndef QCONV_REWRITE_TRANSACTION_H_
#define QCONV_REWRITE_TRANSACTION_H_

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "converter/rewrite/edit.h"

namespace qconv {

// Checks a staged edit against the graph without touching it, and then applies it. The work is in
// proportion to the edit, not to the graph.
class Transaction {
 public:
  explicit Transaction(Edit edit) : edit_(std::move(edit)), graph_(edit_.graph_) {}

  // A failure means that a pass broke the contract of Edit.
  absl::Status Validate();

  // After Validate has passed. `graph` is the one that the edit was staged on.
  EditRecord Apply(Graph& graph) &&;

 private:
  // What the edit does to one value.
  struct Effect {
    int64_t use_change = 0;
    bool loses_producer = false;
    int new_definitions = 0;
  };

  absl::Status Tally();
  absl::Status Touch(ValueId id, Effect change);
  absl::Status CheckValue(ValueId id, const Effect& effect);
  absl::Status CheckEntry(ValueId id, bool erased);
  EntryId SurvivorOn(const Encoding& grid) const;
  void ApplyNodes(Graph& graph);

  Edit edit_;
  const Graph& graph_;
  std::map<ValueId, Effect> effects_;
  std::set<EntryId> taken_over_;
  std::set<ValueId> erased_;
};

}  // namespace qconv

#endif  // QCONV_REWRITE_TRANSACTION_H_
