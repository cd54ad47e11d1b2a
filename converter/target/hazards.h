#ifndef QCONV_TARGET_HAZARDS_H_
#define QCONV_TARGET_HAZARDS_H_

#include <string_view>

#include "converter/ir/graph.h"

namespace qconv {

// Shapes of graph that some target computes wrongly. They are named here so that a profile can say
// which of them apply to it, and a pass that knows a remedy can ask the profile.

// Whether the node has that shape.
using Hazard = bool (*)(const Graph&, const Node&);

// Null if there is none of this name.
Hazard FindHazard(std::string_view name);

// A grouped Conv whose weight is asymmetric, and narrower than its activations.
bool GroupedAsymmetricWeight(const Graph& graph, const Node& node);

// A Pad with a constant, that pads the last axis only at its end.
bool PadsEndOfRows(const Graph& graph, const Node& node);
// A 16-bit PRelu that follows no Conv, with slopes along another axis than the last.
bool LoneChannelSlopes(const Graph& graph, const Node& node);
// The same, whatever stands before it.
bool WideChannelSlopes(const Graph& graph, const Node& node);

}  // namespace qconv

#endif  // QCONV_TARGET_HAZARDS_H_
