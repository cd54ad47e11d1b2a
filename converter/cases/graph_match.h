#ifndef QCONV_CASES_GRAPH_MATCH_H_
#define QCONV_CASES_GRAPH_MATCH_H_

#include <map>
#include <string>

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// Pairs the values of two graphs by structure, from the outputs back. Names may differ, but for
// those of inputs and outputs. Constants are compared by the numbers that a simulation sees.
// Returns the value of `actual` for each name in `expected`, or the first difference.
absl::StatusOr<std::map<std::string, ValueId>> MatchGraphs(const Graph& expected,
                                                           const Graph& actual);

}  // namespace qconv

#endif  // QCONV_CASES_GRAPH_MATCH_H_
