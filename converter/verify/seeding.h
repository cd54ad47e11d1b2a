#ifndef QCONV_VERIFY_SEEDING_H_
#define QCONV_VERIFY_SEEDING_H_

#include "converter/ops/registry.h"

namespace qconv {

// Made-up numbers that are valid for a value: inside its grid, indices that exist where a Gather
// reads it, and 0 or 1 for any other integer, which suits a mask. They depend only on the value's
// name, type, grid and readers. A dynamic size is 1 on the first axis and 32 on any other.
// Absent if the type or the rank is unknown.
Tensor SeededTensor(const Graph& graph, const OpRegistry& ops, ValueId id);

// The same, for a value that must hold nothing but 0 and `other`.
Tensor SeededSwitches(const Graph& graph, const OpRegistry& ops, ValueId id, double other);

}  // namespace qconv

#endif  // QCONV_VERIFY_SEEDING_H_
