#include <algorithm>
#include <utility>
#include <vector>

#include "converter/fast/internal/kernels.h"
#include "converter/kernels/row_statistics.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/fast/softmax.cc"
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/fast/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

template <typename Code>
void SoftmaxRowsAs(const Codes& in, int64_t length, const Exponentials& power,
                   const OutputGrid& grid, char* out, int64_t begin, int64_t end) {
  const VectorRequantizer requantize(grid.requantize);
  std::vector<double> powers(length + kLanes);
  for (int64_t first = begin * length; first < end * length; first += length) {
    Ints top = hn::Zero(IntTag());
    for (int64_t i = 0; i < length; i += kLanes) {
      top = hn::Max(top, LoadCentred(in.data(), first + i, sizeof(Code) == 2, hn::Zero(IntTag()),
                                     length - i));
    }
    const int64_t largest = hn::ReduceMax(IntTag(), top);
    const Code* codes = reinterpret_cast<const Code*>(in.data()) + first;
    int64_t sum = 0;
    for (int64_t i = 0; i < length; ++i) {
      const int64_t term = power(largest - codes[i]);
      sum += term;
      powers[i] = static_cast<double>(term);
    }
    const Reals share = Splat(1 / (static_cast<double>(sum) * grid.scale));
    for (int64_t i = 0; i < length; i += kLanes) {
      StoreCodes(requantize(LoadReals(&powers[i]) * share), out, first + i, grid.wide, length - i);
    }
  }
}

void SoftmaxRows(const Codes& in, int64_t length, const Exponentials& power, const OutputGrid& grid,
                 char* out, int64_t begin, int64_t end) {
  (in.wide ? SoftmaxRowsAs<uint16_t> : SoftmaxRowsAs<uint8_t>)(in, length, power, grid, out, begin,
                                                               end);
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
    constexpr int64_t kLongestRow = 1 << 22;  // whose sum fits 64 bits
    ABSL_ASSIGN_OR_RETURN(const int axis,
                          NormalizeAxis(call.node.Int("axis"), call[0].shape.size()));
    const int64_t length = call[0].shape[axis];
    if (length > kLongestRow) return Declined();
    const Codes in = call[0].InOrder(EndingWith(axis, call[0].order()), call.workspace);
    Codes out = Codes::Unfilled(in.shape, in.strides, grid.wide, call.workspace);
    call.workspace.ForEachPart(in.size() / length, 4 * length, [&](int64_t begin, int64_t end) {
      HWY_DYNAMIC_DISPATCH(SoftmaxRows)(in, length, power, grid, out.data(), begin, end);
    });
    return One(std::move(out));
  };
  return FastKernel{"softmax", std::move(run)};
}

}  // namespace qconv
#endif
