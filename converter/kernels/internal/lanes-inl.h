// What all vector kernels load, store and compute with. Highway compiles it once for each
// instruction set.

#if defined(QCONV_FAST_INTERNAL_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef QCONV_FAST_INTERNAL_LANES_INL_H_
#undef QCONV_FAST_INTERNAL_LANES_INL_H_
#else
#define QCONV_FAST_INTERNAL_LANES_INL_H_
#endif

#include <cstdint>

#include "converter/quant/rounding-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {

inline constexpr int64_t kLanes = hn::MaxLanes(IntTag());

// These read whole vectors, also past the last element: see Buffer.

template <typename T>
HWY_INLINE Ints LoadAs(const char* codes, int64_t at) {
  return hn::PromoteTo(IntTag(),
                       hn::LoadU(hn::Rebind<T, IntTag>(), reinterpret_cast<const T*>(codes) + at));
}

HWY_INLINE Ints LoadCodes(const char* codes, int64_t at, bool wide) {
  return wide ? LoadAs<uint16_t>(codes, at) : LoadAs<uint8_t>(codes, at);
}

// Writes no more than `room` elements.
template <typename T>
HWY_INLINE void StoreAs(Ints ints, char* codes, int64_t at, int64_t room) {
  const hn::Rebind<T, IntTag> d;
  const auto narrow = hn::TruncateTo(d, hn::BitCast(hn::RebindToUnsigned<IntTag>(), ints));
  if (HWY_LIKELY(room >= kLanes)) return hn::StoreU(narrow, d, reinterpret_cast<T*>(codes) + at);
  hn::StoreN(narrow, d, reinterpret_cast<T*>(codes) + at, room);
}

HWY_INLINE void StoreCodes(Ints ints, char* codes, int64_t at, bool wide, int64_t room) {
  if (wide) return StoreAs<uint16_t>(ints, codes, at, room);
  StoreAs<uint8_t>(ints, codes, at, room);
}

// The codes less their zero point, and zero from lane `room` on.
HWY_INLINE Ints LoadCentred(const char* codes, int64_t at, bool wide, Ints zero_point,
                            int64_t room) {
  return hn::IfThenElseZero(hn::FirstN(IntTag(), HWY_MIN(room, kLanes)),
                            hn::Sub(LoadCodes(codes, at, wide), zero_point));
}

// Running sums, in the compiler's own type for such lanes. Intrinsics view a vector as another
// type, and GCC would keep each sum in two registers, one for each view.
using Sums = int32_t __attribute__((vector_size(sizeof(Ints))));

HWY_INLINE Sums AsSums(Ints ints) { return __builtin_bit_cast(Sums, ints); }
HWY_INLINE Ints AsInts(Sums sums) { return __builtin_bit_cast(Ints, sums); }

// Each lane of `a` and `b` holds two int16. The sum must fit 32 bits.
HWY_INLINE Sums AddPairProducts(Sums sums, Ints a, Ints b) {
  const hn::Repartition<int16_t, IntTag> halves;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  return AsSums(hn::SatWidenMulPairwiseAccumulate(IntTag(), hn::BitCast(halves, a),
                                                  hn::BitCast(halves, b), AsInts(sums)));
#else
  return sums +
         AsSums(hn::WidenMulPairwiseAdd(IntTag(), hn::BitCast(halves, a), hn::BitCast(halves, b)));
#endif
}

HWY_INLINE Reals ToReals(Ints ints) {
  return {hn::PromoteLowerTo(DoubleTag(), ints), hn::PromoteUpperTo(DoubleTag(), ints)};
}

HWY_INLINE Reals LoadReals(const int32_t* ints) {
  const hn::Half<IntTag> half;
  return {hn::PromoteTo(DoubleTag(), hn::LoadU(half, ints)),
          hn::PromoteTo(DoubleTag(), hn::LoadU(half, ints + kLanes / 2))};
}

HWY_INLINE Reals LoadReals(const double* numbers) {
  return {hn::LoadU(DoubleTag(), numbers), hn::LoadU(DoubleTag(), numbers + kLanes / 2)};
}

HWY_INLINE void StoreReals(Reals reals, double* numbers) {
  hn::StoreU(reals.lower, DoubleTag(), numbers);
  hn::StoreU(reals.upper, DoubleTag(), numbers + kLanes / 2);
}

HWY_INLINE Reals Splat(double x) { return {hn::Set(DoubleTag(), x), hn::Set(DoubleTag(), x)}; }

// The order of the additions depends on the CPU, so this is for integers alone.
HWY_INLINE double SumOfLanes(Reals a) {
  return hn::ReduceSum(DoubleTag(), hn::Add(a.lower, a.upper));
}

HWY_INLINE Reals operator+(Reals a, Reals b) {
  return {hn::Add(a.lower, b.lower), hn::Add(a.upper, b.upper)};
}
HWY_INLINE Reals operator-(Reals a, Reals b) {
  return {hn::Sub(a.lower, b.lower), hn::Sub(a.upper, b.upper)};
}
HWY_INLINE Reals operator*(Reals a, Reals b) {
  return {hn::Mul(a.lower, b.lower), hn::Mul(a.upper, b.upper)};
}
HWY_INLINE Reals operator/(Reals a, Reals b) {
  return {hn::Div(a.lower, b.lower), hn::Div(a.upper, b.upper)};
}

// Only some CPUs round once here, so this too is for integers, which none rounds.
HWY_INLINE Reals ExactMulAdd(Reals a, Reals b, Reals c) {
  return {hn::MulAdd(a.lower, b.lower, c.lower), hn::MulAdd(a.upper, b.upper, c.upper)};
}

}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
