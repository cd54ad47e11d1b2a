#include "converter/verify/regions.h"

#include <algorithm>
#include <utility>
#include <variant>

namespace qconv {
namespace {

// Replays the journal. What an edit touches inherits the class of what it removed.
struct History {
  std::vector<EditClass> of_node;
  std::vector<EditClass> of_value;

  History(const Graph& final, const Journal& journal)
      : of_node(final.node_capacity()), of_value(final.value_capacity()) {
    for (const EditRecord& edit : journal.edits) {
      EditClass inherited = edit.edit_class;
      for (const NodeId id : edit.removed) inherited = std::max(inherited, of_node[IndexOf(id)]);
      for (const ValueChange& change : edit.changes) {
        inherited = std::max(inherited, of_value[IndexOf(change.value)]);
      }
      for (const NodeId id : edit.added_or_rewired) {
        of_node[IndexOf(id)] = std::max(of_node[IndexOf(id)], inherited);
      }
      for (const ValueChange& change : edit.changes) of_value[IndexOf(change.value)] = inherited;
    }
  }
};

}  // namespace

Regions::Regions(const Graph& input, const Graph& final, const Journal& journal)
    : input_(input), final_(final) {
  for (const EditRecord& edit : journal.edits) {
    for (const ValueChange& change : edit.changes) {
      if (edit.edit_class == EditClass::kRepair) repaired_.insert(change.value);
    }
  }
  History history(final, journal);
  classes_ = std::move(history.of_value);
  for (const NodeId id : final.Nodes()) {
    EditClass weakest = history.of_node[IndexOf(id)];
    for (const ValueId operand : final.node(id).operands) {
      if (operand == ValueId::kNone) continue;
      if (!IsAnchor(operand)) {
        weakest = std::max(weakest, ClassOf(operand));
      } else if (ChangedGrid(operand)) {
        weakest = std::max(weakest, EditClass::kRegrid);
      }
    }
    for (const ValueId output : final.node(id).outputs) {
      if (output != ValueId::kNone) classes_[IndexOf(output)] = std::max(ClassOf(output), weakest);
    }
  }
}

bool Regions::IsAnchor(ValueId id) const {
  if (!input_.contains(id) || !final_.contains(id) || final_.value(id).constant ||
      repaired_.contains(id))
    return false;
  // A grid that only the final graph has may clamp early what the input clamps later.
  return (input_.value(id).encoding() != nullptr) == (final_.value(id).encoding() != nullptr) &&
         !std::holds_alternative<Interior>(final_.value(id).quant.form);
}

bool Regions::ChangedGrid(ValueId id) const {
  const Encoding* before = input_.value(id).encoding();
  const Encoding* after = final_.value(id).encoding();
  return before != nullptr && after != nullptr && !before->SameGrid(*after);
}

}  // namespace qconv
