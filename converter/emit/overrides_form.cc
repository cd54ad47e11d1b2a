#include "converter/emit/overrides_form.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "converter/emit/decomposed_form.h"
#include "converter/emit/node_names.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

// float32 cannot hold every 32-bit code. Where it would name another, the number stays as it was.
Constant OnGrid(const Constant& constant, const Encoding& grid) {
  if (grid.type().bits < kBiasType.bits) return constant.Snapped(grid);
  return constant.Map(constant.dtype(), constant.shape(), [grid](const Tensor& tensor) {
    const Tensor snapped = Snap(tensor, grid);
    const std::vector<int64_t> codes = Quantize(tensor, grid).ToInts();
    const std::vector<int64_t> codes_again = Quantize(snapped, grid).ToInts();
    const std::vector<double> on_grid = snapped.ToDoubles();
    std::vector<double> numbers = tensor.ToDoubles();
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (codes[i] == codes_again[i]) numbers[i] = on_grid[i];
    }
    return Tensor::FromDoubles(tensor.dtype(), tensor.shape(), numbers);
  });
}

}  // namespace

Model OverridesForm(Model model) {
  Graph& graph = model.graph;
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    if (value.constant && value.encoding())
      graph.SetConstant(id, OnGrid(*value.constant, *value.encoding()));
  }
  NodeNames node_names(graph);
  for (const NodeId id : graph.Nodes()) {
    Node node = graph.node(id);
    if (node.Is(kRequantize)) WriteAsClip(graph, node);
    if (!node_names.Keeps(id, node.name)) node.name = node_names.Coin(graph.NameOf(id), node.op);
    graph.RemoveNode(id);
    graph.AddNode(std::move(node));
  }
  return model;
}

}  // namespace qconv
