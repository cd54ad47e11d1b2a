#ifndef QCONV_TARGET_HAZARDS_H_
#define QCONV_TARGET_HAZARDS_H_

#include <string_view>

#include "converter/ir/graph.h"

namespace qconv {

// Shapes of graph that some target computes wrongly, and that no rewrite avoids yet. They are
// named here so that a profile can say which of them apply to it.

// Whether the node, all of whose tensors have grids, has that shape.
using Hazard = bool (*)(const Graph&, const Node&);

// Null if there is none of this name.
Hazard FindHazard(std::string_view name);

}  // namespace qconv

#endif  // QCONV_TARGET_HAZARDS_H_
