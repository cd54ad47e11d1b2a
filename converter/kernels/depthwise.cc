#include <array>
#include <cstdlib>
#include <optional>
#include <utility>
#include <vector>

#include "converter/kernels/internal/kernels.h"
#include "converter/kernels/internal/packed_weights.h"
#include "converter/kernels/internal/window_walk.h"
#include "converter/ops/linear_geometry.h"

#ifndef QCONV_FAST_DEPTHWISE_FILTERS_
#define QCONV_FAST_DEPTHWISE_FILTERS_
namespace qconv {

// Each list goes by channel, and is padded to whole vectors.
struct DepthwiseFilters {
  std::vector<int32_t> weights;  // for each tap; an int16 in the low half, and zero in the high
  std::vector<double> offsets;
  std::vector<double> multipliers;
};
}  // namespace qconv
#endif

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/depthwise.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

template <typename Code>
HWY_INLINE Sums AddProducts(Sums sum, const char* codes, int64_t at, Ints weights) {
  Ints x = LoadAs<Code>(codes, at);
  if constexpr (sizeof(Code) == 2) x = hn::Xor(x, hn::Set(IntTag(), kWideCentre));
  return AddPairProducts(sum, x, weights);
}

// With a fixed number of taps the weights stay in registers. Zero stands for any number.
template <typename Code, int kTaps>
void FilterSpanAs(const WindowSpan span, const DepthwiseFilters& filters, const OutputGrid& grid) {
  const IntTag d;
  const VectorRequantizer requantize(grid.requantize);
  const bool wide = grid.wide;
  const auto padded = std::ssize(filters.offsets);
  std::array<const char*, kTaps> taps;
  std::copy_n(span.taps.begin(), kTaps, taps.begin());
  for (int64_t channel = 0; channel < span.channels; channel += kLanes) {
    const int32_t* weights = &filters.weights[channel];
    const Reals offset = LoadReals(&filters.offsets[channel]);
    const Reals multiplier = LoadReals(&filters.multipliers[channel]);
    std::array<Ints, kTaps> held;
#pragma GCC unroll 9
    for (int tap = 0; tap < kTaps; ++tap) held[tap] = hn::LoadU(d, weights + tap * padded);
    for (int64_t position = 0; position < span.positions; ++position) {
      const int64_t at = position * span.step + channel;
      Sums sum{};
#pragma GCC unroll 9
      for (int tap = 0; tap < kTaps; ++tap) sum = AddProducts<Code>(sum, taps[tap], at, held[tap]);
      for (int64_t tap = 0; kTaps == 0 && tap < std::ssize(span.taps); ++tap) {
        sum = AddProducts<Code>(sum, span.taps[tap], at, hn::LoadU(d, weights + tap * padded));
      }
      StoreCodes(requantize((ToReals(AsInts(sum)) + offset) * multiplier), span.output,
                 position * span.channels + channel, wide, span.channels - channel);
    }
  }
}

void FilterSpan(const WindowSpan& span, const DepthwiseFilters& filters, const OutputGrid& grid) {
  if (span.taps.size() == 9) {
    return (span.wide ? FilterSpanAs<uint16_t, 9> : FilterSpanAs<uint8_t, 9>)(span, filters, grid);
  }
  (span.wide ? FilterSpanAs<uint16_t, 0> : FilterSpanAs<uint8_t, 0>)(span, filters, grid);
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(FilterSpan);

namespace {

// Declines if a sum might not fit 32 bits.
absl::StatusOr<DepthwiseFilters> FiltersFor(const KernelRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const OutputStage stage, OutputStage::For(request));
  ABSL_ASSIGN_OR_RETURN(const Tensor codes, WeightCodes(request));
  if (!HasModestBiases(stage)) return Declined();
  const std::vector<int64_t> weights = Centred(codes, request.input_grid(1)).ToInts();
  const int64_t channels = codes.shape()[0];
  const int64_t taps = codes.size() / channels;
  const int64_t padded = CeilDiv(channels, kMostLanes) * kMostLanes;
  const bool wide = Codes::AreWide(request.input_grid());
  const int64_t zero_point = InputGrid(request).zero_point() - (wide ? kWideCentre : 0);
  DepthwiseFilters filters{std::vector<int32_t>(taps * padded), std::vector<double>(padded),
                           std::vector<double>(padded)};
  for (int64_t channel = 0; channel < channels; ++channel) {
    int64_t sum = 0;
    int64_t reach = 0;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t weight = weights[channel * taps + tap];
      sum += weight;
      reach += std::abs(weight) * (wide ? kWideCentre : 255);
      if (!std::in_range<int16_t>(weight) || !std::in_range<int32_t>(reach)) return Declined();
      filters.weights[tap * padded + channel] = static_cast<uint16_t>(weight);
    }
    filters.offsets[channel] = static_cast<double>(stage.bias(channel) - zero_point * sum);
    filters.multipliers[channel] = stage.multiplier(channel);
  }
  return filters;
}

}  // namespace

absl::StatusOr<FastKernel> PrepareDepthwise(const KernelRequest& request) {
  if (!request.node.Is("Conv") || !request.input(1).constant) return Declined();
  const Shape& shape = request.input(1).constant->shape();
  if (shape.size() < 3 || shape[0] != request.node.Int("group") || shape[1] != 1 ||
      ElementCount(shape) == 0) {
    return Declined();
  }
  ABSL_ASSIGN_OR_RETURN(DepthwiseFilters filters, FiltersFor(request));
  auto run = [shape, filters = std::move(filters), grid = OutputGrid(request),
              zero_point = InputGrid(request).zero_point(),
              walk = std::optional<WindowWalk>()](const FastCall& call) mutable -> FastResult {
    if (!walk || walk->input_shape() != call[0].shape) {
      ABSL_ASSIGN_OR_RETURN(const Convolution convolution,
                            ConvolutionOf(call.node, call[0].shape, shape));
      if (ElementCount(convolution.OutputShape()) == 0) return Declined();
      walk.emplace(convolution.window, call[0].shape, zero_point, call[0].wide);
    }
    const auto filter = HWY_DYNAMIC_POINTER(FilterSpan);
    Codes out = walk->Run(call[0], grid.wide, call.workspace,
                          [&](const WindowSpan& span) { filter(span, filters, grid); });
    call.workspace.lane_steps += out.size() * ElementCount(shape, 2, shape.size());
    return One(std::move(out));
  };
  return FastKernel{"depthwise", std::move(run)};
}

}  // namespace qconv
#endif
