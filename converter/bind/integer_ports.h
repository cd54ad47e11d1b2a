#ifndef QCONV_BIND_INTEGER_PORTS_H_
#define QCONV_BIND_INTEGER_PORTS_H_

#include <optional>
#include <set>

#include "converter/base/status.h"
#include "converter/ir/graph.h"

namespace qconv {

// An input or an output that holds codes, in a graph whose Q/DQ nodes have been lifted. The Q
// before it, or the DQs after it, say what the codes mean.

// The nodes that compute or read a value.
std::set<NodeId> BordersOf(const Value& value);

// Nothing unless all of those are Q or DQ nodes, on one grid with one scale.
std::optional<Encoding> GridOfPort(const Graph& graph, ValueId id);

// Makes a float32 tensor on that grid of the port.
absl::Status ReadCodesAsReals(Graph& graph, ValueId id);

}  // namespace qconv

#endif  // QCONV_BIND_INTEGER_PORTS_H_
