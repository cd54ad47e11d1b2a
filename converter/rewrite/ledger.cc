#include "converter/rewrite/ledger.h"

#include <cstddef>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

// What the journal says of one entry.
struct History {
  std::vector<std::string> reasons;
  std::string drop_reason;
  std::vector<ValueId> carriers;
};

bool SameForm(const QuantState& a, const QuantState& b) {
  const Encoding* before = a.encoding();
  const Encoding* after = b.encoding();
  if (before == nullptr || after == nullptr) return a.form.index() == b.form.index();
  if (!before->per_axis() || !after->per_axis()) return before->SameGrid(*after, kScaleRounding);
  // A weight may be stored transposed, with its channels on another axis.
  return Encoding::Make(before->type(), after->granularity(), before->scales(),
                        before->zero_points())
      .value_or(*before)
      .SameGrid(*after, kScaleRounding);
}

absl::StatusOr<LedgerRow> RowOf(const InputEntry& entry, const History& history,
                                const Graph& graph) {
  if (entry.value == ValueId::kNone) {
    return entry.refusal.empty()
               ? LedgerRow{entry.name, Fate::kUnmatched, {}, "no tensor has this name"}
               : LedgerRow{entry.name, Fate::kDropped, {}, entry.refusal};
  }
  if (history.carriers.empty()) {
    if (history.drop_reason.empty()) {
      return Bug("the ledger does not balance: the entry ", Quoted(entry.name), " has vanished");
    }
    return LedgerRow{entry.name, Fate::kDropped, {}, history.drop_reason};
  }
  LedgerRow row{entry.name, Fate::kSplit, {}, absl::StrJoin(history.reasons, "; ")};
  for (const ValueId id : history.carriers) row.tensors.push_back(graph.value(id).name);
  if (history.carriers.size() > 1) return row;
  if (!SameForm(entry.state, graph.value(history.carriers[0]).quant)) {
    row.fate = Fate::kChanged;
  } else if (history.carriers[0] != entry.value) {
    row.fate = Fate::kMoved;
  } else {
    return LedgerRow{entry.name, Fate::kKept, row.tensors};
  }
  if (row.reason.empty()) {
    return Bug("the ledger does not balance: no edit touched the entry ", Quoted(entry.name));
  }
  return row;
}

}  // namespace

std::string_view NameOf(Fate fate) {
  constexpr std::array kNames = {"kept", "moved", "split", "changed", "dropped", "unmatched"};
  return kNames.at(static_cast<size_t>(fate));
}

absl::StatusOr<std::vector<LedgerRow>> BuildLedger(const std::vector<InputEntry>& entries,
                                                   const Journal& journal, const Graph& graph) {
  std::vector<History> histories(entries.size());
  for (const EditRecord& edit : journal.edits) {
    for (const DroppedEntry& drop : edit.drops) {
      histories.at(IndexOf(drop.entry)).drop_reason = drop.reason;
    }
    for (const ValueChange& change : edit.changes) {
      if (!change.after || change.after->entry == EntryId::kNone) continue;
      std::vector<std::string>& reasons = histories.at(IndexOf(change.after->entry)).reasons;
      if (!absl::c_linear_search(reasons, edit.reason)) reasons.push_back(edit.reason);
    }
  }
  for (const ValueId id : graph.Values()) {
    const EntryId entry = graph.value(id).quant.entry;
    if (entry != EntryId::kNone) histories.at(IndexOf(entry)).carriers.push_back(id);
  }
  std::vector<LedgerRow> rows;
  for (size_t i = 0; i < entries.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(rows.emplace_back(), RowOf(entries[i], histories[i], graph));
  }
  return rows;
}

}  // namespace qconv
