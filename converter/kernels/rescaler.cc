#include "converter/kernels/internal/rescaler.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/rescaler.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

void RescalePart(const Codes& in, int32_t zero_point, double multiplier, const OutputGrid& grid,
                 char* out, int64_t begin, int64_t end) {
  const VectorRequantizer requantize(grid.requantize);
  const Ints zero = hn::Set(IntTag(), zero_point);
  for (int64_t i = begin; i < end; i += kLanes) {
    const Reals centred = ToReals(hn::Sub(LoadCodes(in.data(), i, in.wide), zero));
    StoreCodes(requantize(centred * Splat(multiplier)), out, i, grid.wide, end - i);
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(RescalePart);

Rescaler::Rescaler(const Encoding& from, const Encoding& to, Ties ties)
    : to_(to, ties),
      zero_point_(static_cast<int32_t>(from.WithSign(false).zero_point())),
      multiplier_(from.scale() / to_.scale),
      changes_(!from.SameGrid(to)) {}

Codes Rescaler::operator()(const Codes& codes, Workspace& workspace) const {
  if (!changes_) return codes;
  Codes out = Codes::Unfilled(codes.shape, codes.strides, to_.wide, workspace);
  workspace.ForEachPart(codes.size(), 1, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(RescalePart)(codes, zero_point_, multiplier_, to_, out.data(), begin, end);
  });
  return out;
}

}  // namespace qconv
#endif
