#ifndef QCONV_PASSES_SUPPORT_PADS_H_
#define QCONV_PASSES_SUPPORT_PADS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "converter/ir/graph.h"

namespace qconv {

// A Pad node's amounts for every axis, all beginnings and then all ends, if they are known.
std::optional<std::vector<int64_t>> KnownPads(const Graph& graph, const Node& pad);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_PADS_H_
