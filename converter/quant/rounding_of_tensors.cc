// Quantize, Dequantize and Snap, with vectors and on all threads.

#include <algorithm>
#include <optional>
#include <vector>

#include "converter/quant/rounding.h"
#include "converter/quant/stretches.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/quant/rounding_of_tensors.cc"
#endif
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// Vector code must follow foreach_target.h.
#include "converter/quant/rounding-inl.h"

#ifndef QCONV_QUANT_ROUNDING_JOB_
#define QCONV_QUANT_ROUNDING_JOB_
namespace qconv {
namespace {

// From reals or codes, to reals or codes.
struct RoundingJob {
  const Tensor& from;
  Tensor& to;
  const Encoding& grid;
  std::vector<float> zero_points;  // numbered from the lowest code
};

}  // namespace
}  // namespace qconv
#endif

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(IntTag()));

// A tensor may be read a vector past its end.
template <typename T>
HWY_INLINE Ints LoadAsCodes(const T* from, const VectorGrid& grid, Ints lowest) {
  if constexpr (std::is_same_v<T, float>) {
    return grid.Quantize(hn::LoadU(FloatTag(), from));
  } else {
    return hn::Sub(hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<T, IntTag>(), from)), lowest);
  }
}

template <typename Tag>
HWY_INLINE void StoreUpTo(hn::Vec<Tag> lanes, Tag d, hn::TFromD<Tag>* to, int64_t count) {
  if (HWY_LIKELY(count >= kLanes)) return hn::StoreU(lanes, d, to);
  hn::StoreN(lanes, d, to, count);
}

template <typename T>
HWY_INLINE void StoreFromCodes(Ints codes, const VectorGrid& grid, Ints lowest, T* to,
                               int64_t count) {
  if constexpr (std::is_same_v<T, float>) {
    StoreUpTo(grid.Dequantize(codes), FloatTag(), to, count);
  } else {
    const hn::Rebind<T, IntTag> d;
    StoreUpTo(hn::DemoteTo(d, hn::Add(codes, lowest)), d, to, count);
  }
}

template <typename From, typename To>
void RoundStretch(const RoundingJob& job, const Stretch& stretch) {
  const FloatTag d;
  const From* from = job.from.elements<From>().data() + stretch.begin;
  To* to = job.to.mutable_elements<To>().data() + stretch.begin;
  const float* scales = job.grid.scales().data() + stretch.scale;
  const float* zero_points = job.zero_points.data() + stretch.scale;
  const Ints lowest = hn::Set(IntTag(), static_cast<int32_t>(job.grid.type().min()));
  const int64_t count = stretch.end - stretch.begin;
  const bool shares_scale = stretch.shares_scale;
  VectorGrid grid(job.grid);
  grid.SetLanes(hn::Set(d, *scales), hn::Set(d, *zero_points));
  for (int64_t i = 0; i < count; i += kLanes) {
    const int64_t left = count - i;
    if (!shares_scale && left >= kLanes) {
      grid.SetLanes(hn::LoadU(d, scales + i), hn::LoadU(d, zero_points + i));
    } else if (!shares_scale) {
      grid.SetLanes(hn::LoadN(d, scales + i, left), hn::LoadN(d, zero_points + i, left));
    }
    StoreFromCodes(LoadAsCodes(from + i, grid, lowest), grid, lowest, to + i, left);
  }
}

template <typename Code>
auto Between(const RoundingJob& job) {
  return IsFloat(job.from.dtype()) ? RoundStretch<float, Code> : RoundStretch<Code, float>;
}

void RoundPart(const RoundingJob& job, int64_t begin, int64_t end) {
  const CodeType type = job.grid.type();
  auto round = type.is_signed ? Between<int8_t>(job) : Between<uint8_t>(job);
  if (type.bits > 8) round = type.is_signed ? Between<int16_t>(job) : Between<uint16_t>(job);
  if (job.from.dtype() == job.to.dtype()) round = RoundStretch<float, float>;
  ForEachStretch(job.from.shape(), job.grid.granularity(), begin, end,
                 [&](const Stretch& stretch) { round(job, stretch); });
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(RoundPart);

namespace {

bool FitsLanes(const Encoding& grid) { return grid.type().bits <= 16; }

Tensor Round(const Tensor& from, DType dtype, const Encoding& grid, ThreadPool* pool) {
  constexpr int64_t kPartElements = 1 << 16;
  constexpr int64_t kMultiplyAddsAnElement = 8;
  Tensor to = Tensor::Unfilled(dtype, from.shape());
  RoundingJob job{from, to, grid};
  job.zero_points.reserve(grid.zero_points().size());
  for (const int64_t zero : grid.zero_points())
    job.zero_points.push_back(static_cast<float>(zero - grid.type().min()));
  const int64_t size = from.size();
  const auto round = [&](int64_t part) {
    HWY_DYNAMIC_DISPATCH(RoundPart)(job, part * kPartElements,
                                    std::min(size, (part + 1) * kPartElements));
  };
  const int64_t parts = CeilDiv(size, kPartElements);
  if (pool != nullptr) {
    pool->ForEach(parts, size * kMultiplyAddsAnElement, round);
  } else {
    for (int64_t part = 0; part < parts; ++part) round(part);
  }
  return to;
}

}  // namespace

Tensor Quantize(const Tensor& reals, const Encoding& encoding, ThreadPool* pool) {
  if (!FitsLanes(encoding)) return ReferenceQuantize(reals, encoding);
  return Round(reals.Cast(DType::kFloat32), encoding.type().storage(), encoding, pool);
}

Tensor Dequantize(const Tensor& codes, const Encoding& encoding, ThreadPool* pool) {
  if (!FitsLanes(encoding) || codes.dtype() != encoding.type().storage())
    return ReferenceDequantize(codes, encoding);
  return Round(codes, DType::kFloat32, encoding, pool);
}

Tensor Snap(const Tensor& reals, const Encoding& encoding, ThreadPool* pool) {
  if (!FitsLanes(encoding))
    return ReferenceDequantize(ReferenceQuantize(reals, encoding), encoding);
  return Round(reals.Cast(DType::kFloat32), DType::kFloat32, encoding, pool);
}

}  // namespace qconv
#endif
