#ifndef QCONV_OPS_ACCUMULATOR_H_
#define QCONV_OPS_ACCUMULATOR_H_

#include <cstdint>
#include <vector>

#include "converter/ops/op_def.h"

namespace qconv {

// What the integer Conv, Gemm and MatMul share: the way into an exact sum, and the way out.

// An activation's codes, renumbered from zero if they are signed.
struct UnsignedCodes {
  UnsignedCodes(const Tensor& codes, const Encoding& encoding);

  Tensor codes;  // uint16
  uint16_t zero_point;
};

// A constant weight's codes less their zero points, as int64. Fails with `Unsupported` if its
// scales lie along another axis than the channels', so that no sum has one scale.
absl::StatusOr<Tensor> CentredWeights(const KernelRequest& request);

// The scale of each channel's sum, which its bias must have too: input scale times weight scale.
// The scales of a grouped ConvTranspose repeat for each group.
std::vector<float> SumScales(const Encoding& input, const Encoding& weight, int64_t channels);

// Turns one channel's sum into a code: adds the bias, rescales, and rounds once.
class OutputStage {
 public:
  static absl::StatusOr<OutputStage> For(const KernelRequest& request, int64_t channels);

  int64_t operator()(int64_t channel, int64_t sum) const {
    return requantize_(static_cast<double>(sum + biases_[channel]) * multipliers_[channel]);
  }
  DType storage() const { return requantize_.storage(); }

 private:
  explicit OutputStage(Requantizer requantize) : requantize_(requantize) {}

  Requantizer requantize_;
  std::vector<int64_t> biases_;
  std::vector<double> multipliers_;
};

}  // namespace qconv

#endif  // QCONV_OPS_ACCUMULATOR_H_
