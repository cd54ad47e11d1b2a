#ifndef QCONV_VERIFY_SEEDING_H_
#define QCONV_VERIFY_SEEDING_H_

#include <cstdint>
#include <map>

#include "converter/ops/registry.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// Which made-up numbers are wanted.
struct Seed {
  uint32_t number = 0;
  // They cover the whole grid and crowd at its ends, so that later tensors reach their clamps.
  // Indices may count from the end, and true need not be 1. An input that is handed on to an
  // output goes beyond its grid.
  bool is_loud = false;
};

// Made-up numbers that are valid for a value: inside its grid, indices that exist where a Gather
// reads it, and 0 or 1 for any other integer, which suits a mask. They depend only on the value's
// name, type, grid and readers. A dynamic size is 1 on the first axis and 32 on any other.
// Absent if the type or the rank is unknown.
Tensor SeededTensor(const Graph& graph, const OpRegistry& ops, ValueId id, Seed seed = {});

// The same, for a value that must hold nothing but 0 and `other`.
Tensor SeededSwitches(const Graph& graph, const OpRegistry& ops, ValueId id, double other,
                      Seed seed = {});

// What the edits take for granted, by tensor.
std::map<ValueId, Assumption> AssumptionsOf(const Journal& journal);

// A sample that keeps to those assumptions. `input` is the graph before the passes.
Tensors SeededInputs(const Graph& input, const Graph& final, const Journal& journal,
                     const OpRegistry& ops, Seed seed = {});

}  // namespace qconv

#endif  // QCONV_VERIFY_SEEDING_H_
