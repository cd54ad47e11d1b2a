#include "passes/support/pads.h"

#include "converter/ops/axes.h"

namespace qconv {

std::optional<std::vector<int64_t>> KnownPads(const Graph& graph, const Node& pad) {
  const std::optional<Tensor> amounts = graph.SmallConstant(pad.input(1));
  const std::optional<Tensor> axes = graph.SmallConstant(pad.input(3));
  const int rank = graph.value(pad.input(0)).type.rank();
  if (!amounts || rank < 0 || (pad.has_input(3) && !axes)) return std::nullopt;
  const auto pads =
      PadsForAllAxes(amounts->ToInts(), axes ? axes->ToInts() : std::vector<int64_t>(), rank);
  return pads.ok() ? std::optional<std::vector<int64_t>>(*pads) : std::nullopt;
}

}  // namespace qconv
