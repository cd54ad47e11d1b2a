#ifndef QCONV_PASSES_SUPPORT_NORM_TAIL_H_
#define QCONV_PASSES_SUPPORT_NORM_TAIL_H_

#include <optional>

#include "converter/ir/graph.h"

namespace qconv {

// The end of a GroupNorm as exporters spell it: a Reshape, a gain and an offset for each channel.
struct NormTail {
  ValueId gain;
  ValueId scaled;
  ValueId offset;
  ValueId result;
};

// Absent unless the Reshape is followed so, with one scale on each tensor and no other readers.
std::optional<NormTail> TailAfter(const Graph& graph, const Node& reshape);

// Whether a Max and a Min, with a bound for each channel, follow the tail.
bool IsLimited(const Graph& graph, const NormTail& tail);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_NORM_TAIL_H_
