#ifndef QCONV_TENSOR_NARROW_FLOAT_H_
#define QCONV_TENSOR_NARROW_FLOAT_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace qconv {

// A 16-bit float, as stored. Arithmetic happens in wider types.
template <int kExponentBits>
class NarrowFloat {
 public:
  NarrowFloat() = default;

  // Rounds to the nearest, ties to even.
  explicit NarrowFloat(double value) : bits_(std::signbit(value) ? kSign : 0) {
    const double size = std::abs(value);
    if (!std::isfinite(size)) {
      bits_ |= kInfinity | (std::isnan(size) ? kOne / 2 : 0);
      return;
    }
    const int exponent = size == 0 ? 1 - kBias : std::max(std::ilogb(size), 1 - kBias);
    const double significand = std::nearbyint(std::ldexp(size, kFractionBits - exponent));
    // The significand's leading one carries into the exponent field, which covers subnormals too.
    const double code = static_cast<double>(exponent + kBias - 1) * kOne + significand;
    bits_ |= static_cast<uint16_t>(std::min<double>(code, kInfinity));
  }

  explicit operator double() const {
    const int field = (bits_ & kInfinity) >> kFractionBits;
    const int fraction = bits_ & (kOne - 1);
    double size = std::ldexp(field == 0 ? fraction : kOne + fraction,
                             std::max(field, 1) - kBias - kFractionBits);
    if ((bits_ & kInfinity) == kInfinity) size = fraction == 0 ? INFINITY : NAN;
    return (bits_ & kSign) != 0 ? -size : size;
  }

 private:
  static constexpr int kFractionBits = 15 - kExponentBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr int kOne = 1 << kFractionBits;
  static constexpr int kSign = 0x8000;
  static constexpr int kInfinity = kSign - kOne;

  uint16_t bits_ = 0;
};

using Float16 = NarrowFloat<5>;
using BFloat16 = NarrowFloat<8>;

}  // namespace qconv

#endif  // QCONV_TENSOR_NARROW_FLOAT_H_
