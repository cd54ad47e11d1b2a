#ifndef QCONV_IR_STRUCTURE_H_
#define QCONV_IR_STRUCTURE_H_

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// Checks that each value has at most one definition, that uses and operands agree, that there is
// no cycle, that grids fit their tensors, and that bodies match their captures. Recursive.
absl::Status CheckStructure(const Graph& graph);

}  // namespace qconv

#endif  // QCONV_IR_STRUCTURE_H_
