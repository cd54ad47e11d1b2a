#include <optional>
#include <utility>

#include "converter/kernels/internal/kernels.h"
#include "converter/kernels/internal/rescaler.h"
#include "converter/kernels/internal/window_walk.h"
#include "converter/ops/window_attributes.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/pool.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

template <typename Code>
void MaxOfSpanAs(const WindowSpan span) {
  const hn::CappedTag<Code, 64 / sizeof(Code)> d;
  for (int64_t position = 0; position < span.positions; ++position) {
    for (int64_t channel = 0; channel < span.channels; channel += hn::MaxLanes(d)) {
      auto largest = hn::Zero(d);
      for (const char* tap : span.taps) {
        const Code* codes = reinterpret_cast<const Code*>(tap) + position * span.step + channel;
        largest = hn::Max(largest, hn::LoadU(d, codes));
      }
      hn::StoreN(largest, d,
                 reinterpret_cast<Code*>(span.output) + position * span.channels + channel,
                 span.channels - channel);
    }
  }
}

void MaxOfSpan(const WindowSpan& span) {
  (span.wide ? MaxOfSpanAs<uint16_t> : MaxOfSpanAs<uint8_t>)(span);
}

void MeanOfSpan(const WindowSpan& span, int64_t zero_point, int64_t count, double multiplier,
                const OutputGrid& grid) {
  const VectorRequantizer requantize(grid.requantize);
  const auto start = static_cast<int32_t>(-span.inside * zero_point);
  for (int64_t position = 0; position < span.positions; ++position) {
    for (int64_t channel = 0; channel < span.channels; channel += kLanes) {
      Ints sum = hn::Set(IntTag(), start);
      for (const char* tap : span.taps)
        sum = hn::Add(sum, LoadCodes(tap, position * span.step + channel, span.wide));
      StoreCodes(requantize(ToReals(sum) / Splat(static_cast<double>(count)) * Splat(multiplier)),
                 span.output, position * span.channels + channel, grid.wide,
                 span.channels - channel);
    }
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(MaxOfSpan);
HWY_EXPORT(MeanOfSpan);

namespace {

// The padding has the code 0, which changes neither a maximum nor a sum.
class PoolKernel {
 public:
  explicit PoolKernel(const KernelRequest& request)
      : in_(InputGrid(request)),
        grid_(request),
        rescale_(request.input_grid(), request.output_grid(), request.ties) {}

  FastResult operator()(const FastCall& call) {
    if (!walk_ || walk_->input_shape() != call[0].shape) ABSL_RETURN_IF_ERROR(Plan(call));
    if (call.node.Is("MaxPool")) {
      return One(rescale_(
          walk_->Run(call[0], call[0].wide, call.workspace, HWY_DYNAMIC_POINTER(MaxOfSpan)),
          call.workspace));
    }
    const bool counts_padding = call.node.Flag("count_include_pad");
    return One(walk_->Run(call[0], grid_.wide, call.workspace, [&](const WindowSpan& span) {
      HWY_DYNAMIC_DISPATCH(MeanOfSpan)(span, in_.zero_point(),
                                       counts_padding ? span.within_padding : span.inside,
                                       in_.scale() / grid_.scale, grid_);
    }));
  }

 private:
  absl::Status Plan(const FastCall& call) {
    constexpr int64_t kMostTaps = 1 << 15;  // whose 16-bit codes add up within 32 bits
    const Shape kernel = call.node.Ints("kernel_shape");
    if (kernel.empty()) return Declined();
    ABSL_ASSIGN_OR_RETURN(const Window window, WindowOf(call.node, call[0].shape, kernel));
    // Otherwise a window might miss the input, and have neither a maximum nor a mean.
    const auto is_plain = [](const Window::Axis& axis) {
      return axis.output > 0 && std::max(axis.pad_begin, axis.pad_end) < axis.extent() &&
             axis.dilation <= axis.input;
    };
    if (ElementCount(kernel) > kMostTaps || !std::ranges::all_of(window.axes, is_plain))
      return Declined();
    walk_.emplace(window, call[0].shape, 0, call[0].wide);
    return absl::OkStatus();
  }

  Encoding in_;
  OutputGrid grid_;
  Rescaler rescale_;
  std::optional<WindowWalk> walk_;
};

}  // namespace

absl::StatusOr<FastKernel> PreparePool(const KernelRequest& request) {
  if (!request.node.Is("MaxPool") && !request.node.Is("AveragePool")) return Declined();
  return FastKernel{"pool", PoolKernel(request)};
}

}  // namespace qconv
#endif
