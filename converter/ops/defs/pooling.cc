#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "converter/ops/defs/families.h"
#include "converter/ops/window_attributes.h"

namespace qconv {
namespace {

// `pool(channel, taps)` gives one output from one channel of the input and one window's taps.
template <typename Pool>
absl::StatusOr<Tensors> EvalPool(const OpCall& call, Pool pool) {
  const Shape& in = call[0].shape();
  if (in.size() < 3) return ModelFault("its input needs a batch, channels and a spatial axis");
  const bool global = call.node.op.starts_with("Global");
  ABSL_ASSIGN_OR_RETURN(const Window window, WindowOf(call.node, in,
                                                      global ? Shape(in.begin() + 2, in.end())
                                                             : call.node.Ints("kernel_shape")));
  const Shape shape = window.OutputShape(in[0], in[1]);
  ABSL_RETURN_IF_ERROR(CheckShape(shape));

  const std::vector<int32_t> taps = window.Taps();
  const int64_t kernel = window.Count(&Window::Axis::kernel);
  const int64_t plane = window.Count(&Window::Axis::input);
  const std::vector<double> input = call[0].ToDoubles();
  std::vector<double> result;
  result.reserve(ElementCount(shape));
  for (int64_t channel = 0; channel < in[0] * in[1]; ++channel) {
    for (size_t first = 0; first < taps.size(); first += kernel) {
      result.push_back(pool(input.data() + channel * plane,
                            std::span<const int32_t>(taps).subspan(first, kernel)));
    }
  }
  return Tensors{Tensor::FromDoubles(call[0].dtype(), shape, result)};
}

// `taps` holds each maximum's place in its channel.
Tensor IndicesOf(const OpCall& call, const Shape& shape, std::vector<int64_t> taps) {
  const Shape image(call[0].shape().begin() + 2, call[0].shape().end());
  Shape strides = StridesOf(image);
  if (call.node.Flag("storage_order")) {
    strides = StridesOf({image.rbegin(), image.rend()});
    std::ranges::reverse(strides);
  }
  const std::vector<int64_t> places = StridedOffsets(image, strides);
  const int64_t positions = ElementCount(shape, 2, shape.size());
  for (int64_t i = 0; i < std::ssize(taps); ++i) {
    if (taps[i] >= 0) taps[i] = i / positions * std::ssize(places) + places[taps[i]];
  }
  return Tensor::FromInts(DType::kInt64, shape, taps);
}

absl::StatusOr<Tensors> EvalMaxPool(const OpCall& call) {
  const bool with_indices = call.node.outputs.size() > 1;
  std::vector<int64_t> winners;
  ABSL_ASSIGN_OR_RETURN(Tensors results,
                        EvalPool(call, [&](const double* channel, std::span<const int32_t> taps) {
                          double largest = -Interval::kInfinity;
                          int32_t winner = -1;
                          for (const int32_t tap : taps) {
                            if (tap >= 0 && (channel[tap] > largest || winner < 0)) winner = tap;
                            if (tap >= 0) largest = std::max(largest, channel[tap]);
                          }
                          if (with_indices) winners.push_back(winner);
                          return largest;
                        }));
  if (with_indices) results.push_back(IndicesOf(call, results[0].shape(), winners));
  return results;
}

absl::StatusOr<Tensors> EvalLpPool(const OpCall& call) {
  const auto p = static_cast<double>(call.node.Int("p"));
  return EvalPool(call, [p](const double* channel, std::span<const int32_t> taps) {
    double sum = 0;
    for (const int32_t tap : taps) {
      if (tap >= 0) sum += std::pow(std::abs(channel[tap]), p);
    }
    return std::pow(sum, 1 / p);
  });
}

absl::StatusOr<Tensors> EvalAveragePool(const OpCall& call) {
  const int32_t lowest_counted = call.node.Flag("count_include_pad") ? Window::kPadding : 0;
  return EvalPool(call, [lowest_counted](const double* channel, std::span<const int32_t> taps) {
    double sum = 0;
    double count = 0;
    for (const int32_t tap : taps) {
      if (tap >= 0) sum += channel[tap];
      if (tap >= lowest_counted) ++count;
    }
    return sum / count;
  });
}

// The weights are those of an average.
absl::StatusOr<AxisMaps> MapsOfPool(const OpCall& call) {
  const int32_t lowest_counted = call.node.Flag("count_include_pad") ? Window::kPadding : 0;
  ABSL_ASSIGN_OR_RETURN(const Window window,
                        WindowOf(call.node, call[0].shape(), call.node.Ints("kernel_shape")));
  AxisMaps maps;
  for (const Window::Axis& axis : window.axes) {
    AxisMap map{2 + std::ssize(maps)};
    for (int64_t output = 0; output < axis.output; ++output) {
      std::vector<Tap>& taps = map.taps.emplace_back();
      double count = 0;
      for (int64_t step = 0; step < axis.kernel; ++step) {
        const int64_t position = window.TapAlong(axis, output, step);
        if (position >= 0) taps.push_back({position, 1});
        if (position >= lowest_counted) ++count;
      }
      if (taps.empty()) return Unsupported("one of its windows holds nothing but padding");
      for (Tap& tap : taps) tap.weight /= count;
    }
    maps.push_back(std::move(map));
  }
  return maps;
}

}  // namespace

std::vector<OpDef> PoolingOps() {
  return {
      // Rounding makes ties, which move the indices of the maxima.
      {.op = "MaxPool",
       .eval = EvalMaxPool,
       .flow_of_node =
           [](const Node& node) {
             return node.outputs.size() == 1 ? Flow::kSelects : Flow::kBlends;
           },
       .extra_outputs_optional = true,
       .axis_maps = MapsOfPool},
      {.op = "GlobalMaxPool", .eval = EvalMaxPool, .flow = Flow::kSelects},
      {.op = "LpPool", .eval = EvalLpPool},
      {.op = "GlobalLpPool", .eval = EvalLpPool},
      {.op = "AveragePool",
       .eval = EvalAveragePool,
       .flow = Flow::kBlends,
       .axis_maps = MapsOfPool},
      {.op = "GlobalAveragePool", .eval = EvalAveragePool, .flow = Flow::kBlends},
  };
}

}  // namespace qconv
