#include <utility>
#include <vector>

#include "converter/kernels/internal/kernels.h"
#include "converter/kernels/internal/packed_weights.h"
#include "converter/ops/axes.h"
#include "converter/tensor/strided.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/reduction.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

// Along a row of the input, its sum moves by one element or stays. Doubles hold the sums exactly.
void AddRows(const Codes& in, int32_t zero_point, const StridedRows<2>& rows, double* sums) {
  const Ints zero = hn::Set(IntTag(), zero_point);
  const int64_t length = rows.row().size;
  const bool stays = rows.row().strides[1] == 0;
  rows.ForEach(0, rows.count(), [&](const StridedRows<2>::Offsets& at) HWY_ATTR {
    Reals total = Splat(0);
    for (int64_t i = 0; i < length; i += kLanes) {
      const Reals terms = ToReals(LoadCentred(in.data(), at[0] + i, in.wide, zero, length - i));
      if (stays) {
        total = total + terms;
      } else {
        StoreReals(LoadReals(sums + at[1] + i) + terms, sums + at[1] + i);
      }
    }
    if (stays) sums[at[1]] += SumOfLanes(total);
  });
}

void FinishSums(const double* sums, double divisor, double multiplier, const OutputGrid& grid,
                const Codes& out) {
  const VectorRequantizer requantize(grid.requantize);
  const int64_t count = out.size();
  for (int64_t i = 0; i < count; i += kLanes) {
    StoreCodes(requantize(LoadReals(sums + i) / Splat(divisor) * Splat(multiplier)), out.data(), i,
               grid.wide, count - i);
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(AddRows);
HWY_EXPORT(FinishSums);

namespace {

absl::StatusOr<std::vector<int64_t>> ReducedAxes(const FastCall& call) {
  const auto rank = std::ssize(call[0].shape);
  if (call.node.Is("GlobalAveragePool")) {
    if (rank < 3) return Declined();
    return Progression(2, rank - 2);
  }
  std::vector<int64_t> axes = OpCall{call.node, call.parameters, call.workspace.pool()}.Ints(1);
  if (axes.empty() && call.node.Flag("noop_with_empty_axes")) return axes;
  return AxesOrAll(axes, rank);
}

FastResult Reduce(const Encoding& in, const OutputGrid& grid, const FastCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> axes, ReducedAxes(call));
  Shape shape = call[0].shape;
  for (const int64_t axis : axes) shape[axis] = 1;
  Codes out =
      Codes::Unfilled(shape, StridesInOrder(shape, call[0].order()), grid.wide, call.workspace);
  Shape steps = out.strides;
  for (const int64_t axis : axes) steps[axis] = 0;
  std::vector<double> sums(out.size() + kMostLanes);
  HWY_DYNAMIC_DISPATCH(AddRows)(call[0], static_cast<int32_t>(in.zero_point()),
                                StridedRows<2>(call[0].shape, {&call[0].strides, &steps}),
                                sums.data());
  const int64_t terms = call.node.Is("ReduceSum") ? 1 : call[0].size() / out.size();
  HWY_DYNAMIC_DISPATCH(FinishSums)(sums.data(), static_cast<double>(terms), in.scale() / grid.scale,
                                   grid, out);
  if (call.node.Is("GlobalAveragePool") || call.node.Flag("keepdims")) return One(std::move(out));
  for (const int64_t axis : axes) shape[axis] = 0;
  std::erase(shape, 0);
  return One(out.Reshaped(shape, call.workspace));
}

}  // namespace

absl::StatusOr<FastKernel> PrepareReduction(const KernelRequest& request) {
  const Node& node = request.node;
  if (!node.Is("GlobalAveragePool") && !node.Is("ReduceMean") && !node.Is("ReduceSum"))
    return Declined();
  return FastKernel{"reduction", [in = InputGrid(request), grid = OutputGrid(request)](
                                     const FastCall& call) { return Reduce(in, grid, call); }};
}

}  // namespace qconv
#endif
