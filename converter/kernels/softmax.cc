#include <algorithm>
#include <utility>
#include <vector>

#include "converter/kernels/internal/kernels.h"
#include "converter/numerics/row_statistics.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/softmax.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

// Exponentials, operation for operation, and zero from lane `room` on.
HWY_INLINE Reals PowersOf(Ints distances, const Exponentials& power, int64_t room) {
  const FloatTag d;
  const Floats halvings =
      hn::Min(hn::Mul(hn::ConvertTo(d, distances), hn::Set(d, power.halvings_a_step)),
              hn::Set(d, Exponentials::kMostHalvings));
  const Ints whole = hn::NearestInt(halvings);
  const Floats rest = hn::Sub(hn::ConvertTo(d, whole), halvings);
  Floats series = hn::Set(d, Exponentials::kSeries[0]);
#pragma GCC unroll 6
  for (size_t i = 1; i < Exponentials::kSeries.size(); ++i) {
    series = hn::Add(hn::Mul(series, rest), hn::Set(d, Exponentials::kSeries[i]));
  }
  const Ints exponent =
      hn::ShiftLeft<23>(hn::Sub(hn::Set(IntTag(), Exponentials::kFractionBits), whole));
  const Floats scaled = hn::IfThenElseZero(
      hn::FirstN(d, std::min(room, kLanes)),
      hn::Round(hn::BitCast(d, hn::Add(hn::BitCast(IntTag(), series), exponent))));
  return {hn::PromoteLowerTo(DoubleTag(), scaled), hn::PromoteUpperTo(DoubleTag(), scaled)};
}

// Each loop runs over all rows, so that a short row need not wait for its own maximum and sum.
void SoftmaxRows(const Codes& in, int64_t length, const Exponentials& power, const OutputGrid& grid,
                 char* out, int64_t begin, int64_t end) {
  const IntTag d;
  const VectorRequantizer requantize(grid.requantize);
  const int64_t rows = end - begin;
  const char* codes = in.data() + begin * length * in.width();
  const bool wide = in.wide;
  const Buffer scratch = AllocateBuffer((rows * (length + 1) + kLanes) * sizeof(double));
  auto* of_rows = reinterpret_cast<double*>(scratch.get());  // the largest code, and then the share
  double* powers = of_rows + rows;
  for (int64_t row = 0; row < rows; ++row) {
    Ints top = hn::Zero(d);
    for (int64_t i = 0; i < length; i += kLanes) {
      top = hn::Max(top, LoadCentred(codes, row * length + i, wide, hn::Zero(d), length - i));
    }
    of_rows[row] = hn::ReduceMax(d, top);
  }
  for (int64_t row = 0; row < rows; ++row) {
    const Ints largest = hn::Set(d, static_cast<int32_t>(of_rows[row]));
    Reals sum = Splat(0);
    for (int64_t i = 0; i < length; i += kLanes) {
      const Ints distances = hn::Sub(largest, LoadCodes(codes, row * length + i, wide));
      const Reals terms = PowersOf(distances, power, length - i);
      StoreReals(terms, powers + row * length + i);
      sum = sum + terms;
    }
    of_rows[row] = 1 / (SumOfLanes(sum) * grid.scale);
  }
  for (int64_t row = 0; row < rows; ++row) {
    const Reals share = Splat(of_rows[row]);
    for (int64_t i = 0; i < length; i += kLanes) {
      StoreCodes(requantize(LoadReals(powers + row * length + i) * share), out,
                 (begin + row) * length + i, grid.wide, length - i);
    }
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(SoftmaxRows);

absl::StatusOr<FastKernel> PrepareSoftmax(const KernelRequest& request) {
  if (!request.node.Is("Softmax")) return Declined();
  auto run = [power = Exponentials(request.input_grid().scale()),
              grid = OutputGrid(request)](const FastCall& call) -> FastResult {
    constexpr int64_t kLongestRow =
        1 << (53 - Exponentials::kFractionBits);  // whose sum a double holds
    ABSL_ASSIGN_OR_RETURN(const int axis,
                          NormalizeAxis(call.node.Int("axis"), call[0].shape.size()));
    const int64_t length = call[0].shape[axis];
    if (length > kLongestRow) return Declined();
    const Codes in = call[0].InOrder(EndingWith(axis, call[0].order()), call.workspace);
    Codes out = Codes::Unfilled(in.shape, in.strides, grid.wide, call.workspace);
    call.workspace.ForEachPart(in.size() / length, 2 * length, [&](int64_t begin, int64_t end) {
      HWY_DYNAMIC_DISPATCH(SoftmaxRows)(in, length, power, grid, out.data(), begin, end);
    });
    return One(std::move(out));
  };
  return FastKernel{"softmax", std::move(run)};
}

}  // namespace qconv
#endif
