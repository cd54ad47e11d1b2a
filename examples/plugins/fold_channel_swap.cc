// A pass that computes weights. A model that was trained on BGR images often begins with a Gather
// that swaps the channels. The Conv after it can read them in any order, if its weight is swapped.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <qconv/plugin.hpp>
#include <vector>

namespace {

namespace qc = qconv::plugin;

constexpr int kChannelAxis = 1;

// For each channel that the Gather gives, the one that it reads. Empty if it is no plain swap.
std::vector<int64_t> ChannelOrder(const qc::Graph& graph, const qc::Node& gather) {
  const qc::Value indices = graph.value(gather.input(1));
  const qc::Type image = graph.value(gather.input(0)).type;
  if (gather.Get<int64_t>("axis") != kChannelAxis || !indices.is_constant ||
      indices.type.element != QCONV_INT64 || !image.shape)
    return {};
  const int64_t channels = image.shape->at(kChannelAxis);
  if (indices.type.shape != std::vector<int64_t>{channels}) return {};
  std::vector<int64_t> order = graph.Read<int64_t>(gather.input(1));
  std::vector<int64_t> each(channels);
  std::iota(each.begin(), each.end(), 0);
  if (!std::is_permutation(order.begin(), order.end(), each.begin())) return {};
  return order;
}

// The weight is [filters, channels, ...].
std::vector<float> Swapped(const std::vector<float>& weight, int64_t filters,
                           const std::vector<int64_t>& order) {
  const auto channels = static_cast<int64_t>(order.size());
  const int64_t taps = static_cast<int64_t>(weight.size()) / filters / channels;
  std::vector<float> swapped(weight.size());
  for (int64_t filter = 0; filter < filters; ++filter) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      std::copy_n(weight.begin() + (filter * channels + channel) * taps, taps,
                  swapped.begin() + (filter * channels + order[channel]) * taps);
    }
  }
  return swapped;
}

void Fold(qc::Graph& graph, qc::NodeId id) {
  const qc::Node conv = graph.node(id);
  if (!conv.Is("Conv") || conv.Get<int64_t>("group") != 1) return;
  const qc::Value input = graph.value(conv.input(0));
  if (input.producer == qc::NodeId::kNone) return;
  const qc::Node gather = graph.node(input.producer);
  if (!gather.Is("Gather")) return;
  const std::vector<int64_t> order = ChannelOrder(graph, gather);
  if (order.empty()) return;

  // From here on it looks like a hit, so a refusal says why.
  const qc::Value weight = graph.value(conv.input(1));
  const std::optional<qc::Grid> grid = graph.grid(conv.input(1));
  if (input.uses.size() > 1 || input.is_output)
    return graph.Decline(id, "inner-value-read", "the swapped image is also read elsewhere");
  if (graph.grid(conv.input(0)) || input.stays_float)
    return graph.Decline(id, "inner-encoding", "the swapped image has an entry of its own");
  if (!weight.is_constant || (grid && (grid->axis > 0 || grid->block_size > 0))) {
    return graph.Decline(id, "parameters-misfit",
                         "the weight is no constant with a scale a filter");
  }

  const std::vector<int64_t>& shape = *weight.type.shape;
  const std::vector<float> numbers = Swapped(graph.Read<float>(conv.input(1)), shape[0], order);
  qc::Edit edit =
      graph.Begin(qc::Promise::kExact, "folded a swap of channels into a Conv's weight");
  edit.Remove(input.producer);
  edit.Rewire({id, 0}, gather.input(0));
  // The new weight keeps the grid, and takes over the old one's place in the ledger.
  edit.Rewire({id, 1}, edit.AddConstant(weight.name, shape, numbers, grid, conv.input(1)));
  edit.Commit();
}

void FoldChannelSwaps(qc::Graph& graph) {
  for (const qc::NodeId id : graph.Nodes()) {
    if (graph.Has(id)) Fold(graph, id);
  }
}

}  // namespace

QCONV_PLUGIN(registrar) {
  registrar.AddPass("fold-channel-swap", "align", "Folds a swap of channels into the Conv after it",
                    FoldChannelSwaps);
}
