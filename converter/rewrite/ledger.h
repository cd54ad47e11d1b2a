#ifndef QCONV_REWRITE_LEDGER_H_
#define QCONV_REWRITE_LEDGER_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// An entry of the encodings file, or a Q/DQ pair of the model, as it came in. Its EntryId is its
// position in the list of them.
struct InputEntry {
  std::string name;
  QuantState state;
  ValueId value = ValueId::kNone;  // what it was bound to
  std::string refusal;             // why it was not bound, though its tensor exists
};

enum class Fate : uint8_t {
  kKept,       // the same grid on the same tensor
  kMoved,      // the same grid on another tensor
  kSplit,      // on several tensors
  kChanged,    // another grid
  kDropped,    // on no tensor, for a stated reason
  kUnmatched,  // it names no tensor of the model
};

inline constexpr std::array kFates = {Fate::kKept,    Fate::kMoved,   Fate::kSplit,
                                      Fate::kChanged, Fate::kDropped, Fate::kUnmatched};

std::string_view NameOf(Fate fate);

struct LedgerRow {
  std::string entry;
  Fate fate;
  std::vector<std::string> tensors;  // that carry it in the end
  std::string reason;                // unless it was kept
};

// One row for each entry. An entry that is gone with no record in the journal is a bug.
absl::StatusOr<std::vector<LedgerRow>> BuildLedger(const std::vector<InputEntry>& entries,
                                                   const Journal& journal, const Graph& graph);

}  // namespace qconv

#endif  // QCONV_REWRITE_LEDGER_H_
