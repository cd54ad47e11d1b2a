#include "converter/verify/regions.h"

#include <algorithm>
#include <utility>
#include <variant>

namespace qconv {
namespace {

void Join(EditClass& mark, EditClass other) { mark = std::max(mark, other); }

template <typename Item>
void Join(std::set<Item>& mark, const std::set<Item>& other) {
  mark.insert(other.begin(), other.end());
}

// Replays the journal. What an edit touches gets the edit's mark, and that of what it removed.
template <typename Mark>
struct History {
  std::vector<Mark> of_node;
  std::vector<Mark> of_value;

  template <typename MarkOf>
  History(const Graph& final, const Journal& journal, const MarkOf& mark_of)
      : of_node(final.node_capacity()), of_value(final.value_capacity()) {
    for (const EditRecord& edit : journal.edits) {
      Mark inherited = mark_of(edit);
      for (const NodeId id : edit.removed) Join(inherited, of_node[IndexOf(id)]);
      for (const ValueChange& change : edit.changes)
        Join(inherited, of_value[IndexOf(change.value)]);
      for (const NodeId id : edit.added_or_rewired) Join(of_node[IndexOf(id)], inherited);
      for (const ValueChange& change : edit.changes) of_value[IndexOf(change.value)] = inherited;
    }
  }

  // For each value, the marks of all that computes it from the anchors before it. An anchor that
  // has changed its grid gives `of_new_grid`.
  std::vector<Mark> Spread(const Graph& final, const Regions& regions, const Mark& of_new_grid) && {
    for (const NodeId id : final.Nodes()) {
      Mark& mark = of_node[IndexOf(id)];
      for (const ValueId operand : final.node(id).operands) {
        if (operand == ValueId::kNone) continue;
        if (!regions.IsAnchor(operand)) {
          Join(mark, of_value[IndexOf(operand)]);
        } else if (regions.ChangedGrid(operand)) {
          Join(mark, of_new_grid);
        }
      }
      for (const ValueId output : final.node(id).outputs) {
        if (output != ValueId::kNone) Join(of_value[IndexOf(output)], mark);
      }
    }
    return std::move(of_value);
  }
};

}  // namespace

Regions::Regions(const Graph& input, const Graph& final, const Journal& journal)
    : input_(input), final_(final) {
  for (const EditRecord& edit : journal.edits) {
    for (const ValueChange& change : edit.changes) {
      if (edit.edit_class == EditClass::kRepair && !edit.amends_input)
        repaired_.insert(change.value);
    }
  }
  const auto class_of = [](const EditRecord& edit) { return edit.edit_class; };
  classes_ = History<EditClass>(final, journal, class_of).Spread(final, *this, EditClass::kRegrid);
}

std::set<std::string> Regions::PluginsBehind(ValueId id, const Journal& journal) const {
  const auto author_of = [](const EditRecord& edit) { return PluginAuthors({&edit, 1}); };
  return History<std::set<std::string>>(final_, journal, author_of)
      .Spread(final_, *this, {})[IndexOf(id)];
}

std::vector<std::set<size_t>> Regions::EditsBehind(const Journal& journal,
                                                   bool (*wanted)(const EditRecord&)) const {
  const auto position_of = [&](const EditRecord& edit) {
    return wanted(edit) ? std::set{static_cast<size_t>(&edit - journal.edits.data())}
                        : std::set<size_t>();
  };
  return History<std::set<size_t>>(final_, journal, position_of).Spread(final_, *this, {});
}

bool Regions::IsAnchor(ValueId id) const {
  if (!input_.contains(id) || !final_.contains(id) || final_.value(id).constant ||
      repaired_.contains(id))
    return false;
  // A grid that only the final graph has may clamp early what the input clamps later.
  return (input_.value(id).encoding() != nullptr) == (final_.value(id).encoding() != nullptr);
}

bool Regions::ChangedGrid(ValueId id) const {
  const Encoding* before = input_.value(id).encoding();
  const Encoding* after = final_.value(id).encoding();
  return before != nullptr && after != nullptr && !before->SameGrid(*after);
}

}  // namespace qconv
