// rounding.h for vectors, with the same results to the last bit. Highway compiles it once for each
// instruction set.

#if defined(QCONV_QUANT_ROUNDING_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef QCONV_QUANT_ROUNDING_INL_H_
#undef QCONV_QUANT_ROUNDING_INL_H_
#else
#define QCONV_QUANT_ROUNDING_INL_H_
#endif

#include "converter/quant/rounding.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using IntTag = hn::CappedTag<int32_t, 16>;
using FloatTag = hn::Rebind<float, IntTag>;
using DoubleTag = hn::Repartition<double, IntTag>;
using Ints = hn::Vec<IntTag>;
using Floats = hn::Vec<FloatTag>;
using Doubles = hn::Vec<DoubleTag>;

// One double for each lane of Ints.
struct Reals {
  Doubles lower;
  Doubles upper;
};

// Requantizer. It must not be given a NaN.
class VectorRequantizer {
 public:
  explicit VectorRequantizer(const Requantizer& scalar)
      : lowest_(hn::Set(DoubleTag(), scalar.lowest() - scalar.zero_point())),
        highest_(hn::Set(DoubleTag(), scalar.highest() - scalar.zero_point())),
        zero_point_(hn::Set(IntTag(), static_cast<int32_t>(scalar.zero_point()))),
        ties_up_(scalar.ties() == Ties::kUp) {}

  HWY_INLINE Ints operator()(Reals steps) const {
    if (HWY_UNLIKELY(ties_up_)) {
      const Doubles half = hn::Set(DoubleTag(), 0.5);
      steps = {hn::Floor(hn::Add(steps.lower, half)), hn::Floor(hn::Add(steps.upper, half))};
    }
    return hn::Add(hn::ConcatEven(IntTag(), Nearest(steps.upper), Nearest(steps.lower)),
                   zero_point_);
  }

 private:
  // A double of this size has no fraction, so the sum is rounded, and its low half is the integer.
  HWY_INLINE Ints Nearest(Doubles steps) const {
    const Doubles inside = hn::Min(hn::Max(steps, lowest_), highest_);
    return hn::BitCast(IntTag(), hn::Add(inside, hn::Set(DoubleTag(), 0x1.8p52)));
  }

  Doubles lowest_;
  Doubles highest_;
  Ints zero_point_;
  bool ties_up_;
};

// Quantize and Dequantize, for codes of at most 16 bits. They are numbered from zero here.
class VectorGrid {
 public:
  // Every lane has the grid's first scale and zero point.
  explicit VectorGrid(const Encoding& grid)
      : scale_(hn::Set(FloatTag(), grid.scale())),
        zero_point_(hn::Set(FloatTag(), static_cast<float>(grid.zero_point() - grid.type().min()))),
        top_(hn::Set(FloatTag(), static_cast<float>(grid.type().max() - grid.type().min()))),
        half_up_(grid.rounding() == Rounding::kHalfUp) {}

  HWY_INLINE void SetLanes(Floats scales, Floats zero_points) {
    scale_ = scales;
    zero_point_ = zero_points;
  }

  HWY_INLINE Ints Quantize(Floats reals) const {
    const FloatTag d;
    const Floats steps = hn::Div(reals, scale_);
    const Floats position = hn::Add(half_up_ ? steps : hn::Round(steps), zero_point_);
    const Floats inside =
        hn::IfThenElseZero(hn::Ge(position, hn::Zero(d)), hn::Min(position, top_));
    const Ints below = hn::ConvertInRangeTo(IntTag(), inside);
    const auto up = hn::Ge(hn::Sub(inside, hn::ConvertTo(d, below)), hn::Set(d, 0.5F));
    return hn::Sub(below, hn::BitCast(IntTag(), hn::VecFromMask(d, up)));
  }

  HWY_INLINE Floats Dequantize(Ints codes) const {
    return hn::Mul(hn::Sub(hn::ConvertTo(FloatTag(), codes), zero_point_), scale_);
  }

 private:
  Floats scale_;
  Floats zero_point_;
  Floats top_;
  bool half_up_;
};

}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
