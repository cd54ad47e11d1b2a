#ifndef QCONV_NUMERICS_ROW_STATISTICS_H_
#define QCONV_NUMERICS_ROW_STATISTICS_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

#include "absl/numeric/int128.h"

namespace qconv {

// What the plain and the fast kernels of Softmax and the norms both derive from a row of codes.

// e to the power of minus `distance` steps, in fixed point. It is good to about 2^-22, and takes
// only such operations as every CPU rounds alike.
struct Exponentials {
  static constexpr int kFractionBits = 36;
  static constexpr double kOne = int64_t{1} << kFractionBits;
  static constexpr float kMostHalvings = kFractionBits + 2;  // which leave nothing
  // Taylor's series of 2^x, from its last term, for x within a half of zero.
  static constexpr std::array kSeries = {1.5403530e-4F, 1.3333558e-3F, 9.6181291e-3F,
                                         5.5504109e-2F, 0.24022651F,   std::numbers::ln2_v<float>,
                                         1.0F};

  explicit Exponentials(double step)
      : halvings_a_step(
            static_cast<float>(std::min<double>(step * std::numbers::log2e, kMostHalvings))) {}

  int64_t operator()(int64_t distance) const {
    const float halvings = std::min(static_cast<float>(distance) * halvings_a_step, kMostHalvings);
    const float whole = std::nearbyint(halvings);
    float power = kSeries[0];
    for (size_t i = 1; i < kSeries.size(); ++i) power = power * (whole - halvings) + kSeries[i];
    return std::llrint(std::ldexp(power, kFractionBits - static_cast<int>(whole)));
  }

  float halvings_a_step;
};

// A norm turns x into (x - mean) * factor.
struct Standardization {
  double mean = 0;
  double factor = 1;
};

// Exact sums over codes less their zero point.
struct CodeSums {
  int64_t count = 0;
  int64_t sum = 0;  // left at zero for a norm that does not centre
  absl::int128 squares = 0;

  Standardization Standardize(double step, double epsilon) const {
    const auto n = static_cast<double>(count);
    const double variance =
        static_cast<double>(squares * count - absl::int128(sum) * sum) / (n * n) * step * step;
    return {static_cast<double>(sum) / n, step / std::sqrt(variance + epsilon)};
  }
};

}  // namespace qconv

#endif  // QCONV_NUMERICS_ROW_STATISTICS_H_
