#ifndef QCONV_VERIFY_REFERENCE_H_
#define QCONV_VERIFY_REFERENCE_H_

#include "converter/ir/graph.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// Some edits change the function on purpose, or give it one. The input is then held to the same
// change, in its plainest form, so that everything else can still be compared.

// The graph with the constants that it had lost.
Graph Restored(Graph graph, const Journal& journal);

// The restored input, with each calibrated tensor and widened Concat on its new grid, and each
// tensor of a repaired mask in float: what the simulation would have been, had the mask spoiled no
// range.
Graph ReferenceGraph(const Graph& input, const Graph& final, const Journal& journal);

// The final graph with its constants as they were before an edit rounded them, and computing in
// float32 where qconv made it compute in float16.
Graph WithoutNewRoundings(Graph final, const Graph& input, const Journal& journal);

}  // namespace qconv

#endif  // QCONV_VERIFY_REFERENCE_H_
