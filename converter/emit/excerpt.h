#ifndef QCONV_EMIT_EXCERPT_H_
#define QCONV_EMIT_EXCERPT_H_

#include <vector>

#include "converter/ir/graph.h"

namespace qconv {

// These nodes, in the graph's order, as a graph of their own with the same names and states. Its
// outputs are the graph's own, and the tensors that none of the nodes reads.
Graph Subgraph(const Graph& graph, const std::vector<NodeId>& nodes);

// The ops around a tensor, as a graph of their own with the same names and states.
//
// It takes `before` ops back from the tensor and `after` ops on, and then as many more as it needs
// to begin and end on grids. Whatever depends on constants alone comes along.
Graph Excerpt(const Graph& graph, ValueId around, int before, int after);

}  // namespace qconv

#endif  // QCONV_EMIT_EXCERPT_H_
