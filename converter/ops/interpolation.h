#ifndef QCONV_OPS_INTERPOLATION_H_
#define QCONV_OPS_INTERPOLATION_H_

#include <cmath>
#include <cstdint>
#include <vector>

namespace qconv {

// One input position of an interpolated number, and its share.
struct Tap {
  int64_t position;
  double weight;
};

// What an op does along one axis, whatever the positions on the others: for each output position,
// the input positions that it is made of. One with no taps is zero.
struct AxisMap {
  int64_t axis;
  std::vector<std::vector<Tap>> taps;
};
using AxisMaps = std::vector<AxisMap>;

// The most numbers that the matrix of one map may have.
inline constexpr int64_t kLargestAxisMap = int64_t{4096} * 4096;

inline double LinearWeight(double distance) { return std::fmax(1 - std::abs(distance), 0); }

// Keys' kernel, with its free coefficient `a`.
inline double CubicWeight(double a, double distance) {
  const double d = std::abs(distance);
  if (d >= 2) return 0;
  return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : ((a * d - 5 * a) * d + 8 * a) * d - 4 * a;
}

}  // namespace qconv

#endif  // QCONV_OPS_INTERPOLATION_H_
