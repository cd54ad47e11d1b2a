#ifndef QCONV_KERNELS_ROW_STATISTICS_H_
#define QCONV_KERNELS_ROW_STATISTICS_H_

#include <array>
#include <cmath>
#include <cstdint>

#include "absl/numeric/int128.h"

namespace qconv {

// What the plain and the fast kernels of Softmax and the norms both derive from a row of codes.

// e to the power of minus `distance` steps, in fixed point, from a table for each of its bytes.
class Exponentials {
 public:
  static constexpr double kOne = 0x1p40;

  explicit Exponentials(double step) {
    for (int i = 0; i < 256; ++i) {
      low_[i] = std::exp(-step * i);
      high_[i] = kOne * std::exp(-step * 256 * i);
    }
  }

  int64_t operator()(int64_t distance) const {
    return static_cast<int64_t>(high_[distance >> 8] * low_[distance & 0xFF]);
  }

 private:
  std::array<double, 256> low_{};
  std::array<double, 256> high_{};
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

#endif  // QCONV_KERNELS_ROW_STATISTICS_H_
