#include "converter/kernels/quantize.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/quantize.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

void QuantizePart(const float* reals, const Encoding& grid, const Codes& out, int64_t begin,
                  int64_t end) {
  const VectorGrid lanes(grid);
  char* codes = out.data();
  const bool wide = out.wide;
  for (int64_t i = begin; i < end; i += kLanes) {
    StoreCodes(lanes.Quantize(hn::LoadU(FloatTag(), reals + i)), codes, i, wide, end - i);
  }
}

void DequantizePart(const Codes& in, const Encoding& grid, float* reals, int64_t begin,
                    int64_t end) {
  const VectorGrid lanes(grid);
  for (int64_t i = begin; i < end; i += kLanes) {
    hn::StoreN(lanes.Dequantize(LoadCodes(in.data(), i, in.wide)), FloatTag(), reals + i, end - i);
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(QuantizePart);
HWY_EXPORT(DequantizePart);

Codes QuantizeToCodes(const Tensor& reals, const Encoding& grid, Workspace& workspace) {
  const Tensor floats = reals.Cast(DType::kFloat32);
  const Encoding from_zero = grid.WithSign(false);
  Codes codes =
      Codes::Unfilled(reals.shape(), StridesOf(reals.shape()), Codes::AreWide(grid), workspace);
  workspace.ForEachPart(codes.size(), 1, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(QuantizePart)(floats.elements<float>().data(), from_zero, codes, begin,
                                       end);
  });
  return codes;
}

Tensor DequantizeCodes(const Codes& codes, const Encoding& grid, Workspace& workspace) {
  const Codes dense = codes.WithStrides(StridesOf(codes.shape), workspace);
  const Encoding from_zero = grid.WithSign(false);
  Tensor reals = Tensor::Unfilled(DType::kFloat32, codes.shape);
  workspace.ForEachPart(codes.size(), 1, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(DequantizePart)(dense, from_zero, reals.mutable_elements<float>().data(),
                                         begin, end);
  });
  return reals;
}

}  // namespace qconv
#endif
