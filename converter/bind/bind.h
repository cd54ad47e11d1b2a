#ifndef QCONV_BIND_BIND_H_
#define QCONV_BIND_BIND_H_

#include <vector>

#include "converter/formats/aimet/encodings_reader.h"
#include "converter/ops/registry.h"
#include "converter/rewrite/ledger.h"

namespace qconv {

// Puts each entry of a file on the value of its name, and adds it to `entries`, matched or not.
// After this, a name is only a label. A per-channel entry that states no axis takes its consumer's.
absl::Status BindEntries(const std::vector<FileEntry>& file, const OpRegistry& ops, Graph& graph,
                         std::vector<InputEntry>& entries, Diagnostics& diagnostics,
                         BadEntries bad_entries = BadEntries::kRefuse);

}  // namespace qconv

#endif  // QCONV_BIND_BIND_H_
