#include "converter/target/hazards.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace qconv {
namespace {

int OutputBits(const Graph& graph, const Node& node) {
  const Encoding* grid = graph.value(node.output()).encoding();
  return grid ? grid->type().bits : 0;
}

bool GroupedUnevenPads(const Graph& graph, const Node& node) {
  const std::vector<int64_t> pads = node.Ints("pads");
  const Shape weight =
      node.Int("group") > 1 ? graph.value(node.input(1)).type.shape.value_or(Shape()) : Shape();
  return weight.size() == 4 && pads.size() == 4 && ElementCount(weight, 2, 4) == 1 && pads[0] > 0 &&
         pads[1] == 0 && pads[3] > 0;
}

// A 16-bit Clip whose grid reaches beyond one of its bounds.
bool ClipInsideGrid(const Graph& graph, const Node& node) {
  if (OutputBits(graph, node) != 16) return false;
  const Encoding& grid = *graph.value(node.output()).encoding();
  const Interval inside = grid.range().Widened(-grid.scale());
  return std::ranges::any_of(std::array{1, 2}, [&](int input) {
    const std::optional<Tensor> bound = graph.SmallConstant(node.input(input));
    return bound && bound->size() == 1 && inside.Contains(bound->ToDoubles()[0]);
  });
}

// A 16-bit x * Sigmoid(x) on more than three axes.
bool ImageSilu(const Graph& graph, const Node& node) {
  if (!node.Is("Mul") || OutputBits(graph, node) != 16 ||
      graph.value(node.output()).type.rank() <= 3)
    return false;
  return std::ranges::any_of(std::array{0, 1}, [&](int side) {
    const Node* gate = graph.ProducerOf(node.input(side));
    return gate != nullptr && gate->Is("Sigmoid") && gate->input(0) == node.input(1 - side);
  });
}

// An LPBQ matrix whose blocks are of an odd size, or an unusual product with one.
bool OddLpbq(const Graph& graph, const Node& node) {
  const Encoding* grid = graph.GridOf(node.input(1));
  if (grid == nullptr || !grid->lpbq()) return false;
  const Shape& weight = *graph.value(node.input(1)).type.shape;
  const int rank = graph.value(node.input(0)).type.rank();
  return grid->granularity().block_size % 32 != 0 || weight.back() == 1 || rank < 2 || rank > 4;
}

bool SixteenBits(const Graph& graph, const Node& node) { return OutputBits(graph, node) == 16; }

bool AnyQuantized(const Graph& graph, const Node& node) { return OutputBits(graph, node) > 0; }

bool ChannelWeightOnFiveAxes(const Graph& graph, const Node& node) {
  const Encoding* grid = graph.GridOf(node.input(1));
  return grid != nullptr && !grid->per_tensor() && OutputBits(graph, node) != 0 &&
         graph.value(node.output()).type.rank() == 5;
}

}  // namespace

bool GroupedAsymmetricWeight(const Graph& graph, const Node& node) {
  const Encoding* weight = node.Int("group") > 1 ? graph.value(node.input(1)).encoding() : nullptr;
  return weight != nullptr && !weight->symmetric() && weight->type().bits < OutputBits(graph, node);
}

bool PadsEndOfRows(const Graph& graph, const Node& node) {
  const std::optional<Tensor> amounts = graph.SmallConstant(node.input(1));
  if (!amounts || amounts->size() < 2 || node.has_input(3) || node.Text("mode") != "constant" ||
      OutputBits(graph, node) == 0)
    return false;
  const std::vector<int64_t> pads = amounts->ToInts();
  return pads[pads.size() / 2 - 1] == 0 && pads.back() > 0;
}

bool WideChannelSlopes(const Graph& graph, const Node& node) {
  if (OutputBits(graph, node) != 16 || !node.has_input(1)) return false;
  const Shape slopes = graph.value(node.input(1)).type.shape.value_or(Shape());
  return !slopes.empty() && ElementCount(slopes) != slopes.back();
}

bool LoneChannelSlopes(const Graph& graph, const Node& node) {
  if (!WideChannelSlopes(graph, node)) return false;
  const Node* producer = graph.ProducerOf(node.input(0));
  return producer == nullptr || !producer->Is("Conv");
}

Hazard FindHazard(std::string_view name) {
  static const std::map<std::string_view, Hazard> hazards = {
      {"always", AnyQuantized},
      {"channel-weight-on-five-axes", ChannelWeightOnFiveAxes},
      {"clip-inside-grid", ClipInsideGrid},
      {"grouped-asymmetric-weight", GroupedAsymmetricWeight},
      {"grouped-uneven-pads", GroupedUnevenPads},
      {"image-silu", ImageSilu},
      {"lone-channel-slopes", LoneChannelSlopes},
      {"odd-lpbq", OddLpbq},
      {"pads-end-of-rows", PadsEndOfRows},
      {"sixteen-bits", SixteenBits},
  };
  return hazards.contains(name) ? hazards.at(name) : nullptr;
}

}  // namespace qconv
