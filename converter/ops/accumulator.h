#ifndef QCONV_OPS_ACCUMULATOR_H_
#define QCONV_OPS_ACCUMULATOR_H_

#include <cstdint>
#include <vector>

#include "converter/ops/op_def.h"

namespace qconv {

// What the integer Conv, Gemm and MatMul share: the way into an exact sum, and the way out.

// The codes of a constant weight; absent if it is computed. Fails with `Unsupported` if its scales
// lie along another axis than the channels', so that no sum has one scale.
absl::StatusOr<Tensor> WeightCodes(const KernelRequest& request);

// The scale of each channel's sum, which its bias must have too: input scale times weight scale.
// The scales of a grouped ConvTranspose repeat for each group.
std::vector<float> SumScales(const Encoding& input, const Encoding& weight, int64_t channels);

// A list that is shorter than the channels repeats. Most are not, and a division is slow.
template <typename T>
T OfChannel(const std::vector<T>& list, int64_t channel) {
  if (channel < std::ssize(list)) return list[channel];
  return list.size() == 1 ? list[0] : list[channel % list.size()];
}

// Turns one channel's sum into steps of the output: adds the bias, and rescales.
class OutputStage {
 public:
  static absl::StatusOr<OutputStage> For(const KernelRequest& request);

  int64_t bias(int64_t channel) const { return OfChannel(biases_, channel); }
  double multiplier(int64_t channel) const { return OfChannel(multipliers_, channel); }
  double operator()(int64_t channel, int64_t sum) const {
    return static_cast<double>(sum + bias(channel)) * multiplier(channel);
  }
  const std::vector<int64_t>& biases() const { return biases_; }

 private:
  std::vector<int64_t> biases_;
  std::vector<double> multipliers_;
};

}  // namespace qconv

#endif  // QCONV_OPS_ACCUMULATOR_H_
