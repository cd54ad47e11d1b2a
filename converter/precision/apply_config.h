#ifndef QCONV_PRECISION_APPLY_CONFIG_H_
#define QCONV_PRECISION_APPLY_CONFIG_H_

#include <vector>

#include "converter/formats/aimet/encodings_reader.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"
#include "converter/precision/config.h"
#include "converter/rewrite/journal.h"
#include "converter/rewrite/ledger.h"

namespace qconv {

// A part of a config that changes nothing is an error: it is most likely misspelt.

// Before the entries are bound to `graph`.
absl::Status RenameEntries(const std::vector<Config::Rename>& renames, const Graph& graph,
                           std::vector<FileEntry>& entries);

// After that. Each change is a repair in the journal, and a tensor that had no entry gets one.
absl::Status ApplyPrecisionRules(const std::vector<PrecisionRule>& rules, const OpRegistry& ops,
                                 Graph& graph, std::vector<InputEntry>& entries, Journal& journal);

// The role that a constant has in the ops that read it, seen through moves. Anything else is data.
Role RoleOfConstant(const Graph& graph, const OpRegistry& ops, ValueId id);

}  // namespace qconv

#endif  // QCONV_PRECISION_APPLY_CONFIG_H_
