#ifndef QCONV_EXEC_BAKED_GRAPH_H_
#define QCONV_EXEC_BAKED_GRAPH_H_

#include "absl/status/statusor.h"
#include "converter/ir/graph.h"

namespace qconv {

// The graph with each constant in memory, as the plain numbers that the simulation sees. It
// simulates the same, and is quicker to run many times or in many variants.
absl::StatusOr<Graph> WithBakedConstants(Graph graph);

}  // namespace qconv

#endif  // QCONV_EXEC_BAKED_GRAPH_H_
