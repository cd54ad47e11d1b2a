#ifndef QCONV_PASSES_SUPPORT_BIASES_H_
#define QCONV_PASSES_SUPPORT_BIASES_H_

#include <cstdint>
#include <vector>

#include "converter/ops/elementwise.h"

namespace qconv {

// Whether a bias has one number for each channel, along its last axis.
inline bool IsRowOf(int64_t channels, const Shape& bias) {
  return !bias.empty() && bias.back() == channels && ElementCount(bias) == channels;
}

// The same, or one number for all.
inline bool FitsChannels(int64_t channels, const Shape& bias) {
  return ElementCount(bias) == 1 || IsRowOf(channels, bias);
}

// A bias that fits, as one number for each channel.
inline std::vector<double> SpreadOver(int64_t channels, const Tensor& bias) {
  return BroadcastTo(bias.Reshaped({bias.size()}), {channels}).ToDoubles();
}

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_BIASES_H_
