#include <algorithm>
#include <utility>
#include <vector>

#include "converter/kernels/internal/kernels.h"
#include "converter/kernels/internal/packed_weights.h"
#include "converter/numerics/row_statistics.h"
#include "converter/ops/elementwise.h"
#include "converter/ops/norm_parameters.h"

#ifndef QCONV_FAST_NORM_RULE_
#define QCONV_FAST_NORM_RULE_
namespace qconv {
struct NormRule {
  Encoding in;
  OutputGrid grid;
  double epsilon;
  bool centres;
  // The gains and shifts go by row, over and over. Otherwise they go by element, and are padded.
  bool by_row;
  int64_t length = 0;
  std::vector<double> gains;
  std::vector<double> shifts;
};
}  // namespace qconv
#endif

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/norm.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

void NormalizeRows(const NormRule& rule, const Codes& in, char* out, int64_t begin, int64_t end) {
  const VectorRequantizer requantize(rule.grid.requantize);
  const Ints zero = hn::Set(IntTag(), static_cast<int32_t>(rule.in.zero_point()));
  const int64_t length = rule.length;
  for (int64_t row = begin; row < end; ++row) {
    const char* codes = in.data() + row * length * in.width();
    Reals sum = Splat(0);
    Reals squares = Splat(0);
    for (int64_t i = 0; i < length; i += kLanes) {
      const Reals x = ToReals(LoadCentred(codes, i, in.wide, zero, length - i));
      sum = sum + x;
      squares = ExactMulAdd(x, x, squares);
    }
    const CodeSums sums{length, rule.centres ? static_cast<int64_t>(SumOfLanes(sum)) : 0,
                        static_cast<int64_t>(SumOfLanes(squares))};
    const auto [mean, factor] = sums.Standardize(rule.in.scale(), rule.epsilon);
    const size_t channel = rule.by_row ? row % rule.gains.size() : 0;
    for (int64_t i = 0; i < length; i += kLanes) {
      const Reals x = ToReals(hn::Sub(LoadCodes(codes, i, in.wide), zero));
      const Reals gain = rule.by_row ? Splat(rule.gains[channel]) : LoadReals(&rule.gains[i]);
      const Reals shift = rule.by_row ? Splat(rule.shifts[channel]) : LoadReals(&rule.shifts[i]);
      StoreCodes(requantize((x - Splat(mean)) * Splat(factor) * gain + shift), out,
                 row * length + i, rule.grid.wide, length - i);
    }
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(NormalizeRows);

namespace {

class NormKernel {
 public:
  NormKernel(const KernelRequest& request, Tensor gain, Tensor shift)
      : gain_(std::move(gain)),
        shift_(std::move(shift)),
        rule_{InputGrid(request), OutputGrid(request), request.node.Float("epsilon"),
              !request.node.Is("RMSNormalization"), request.node.Is("InstanceNormalization")} {}

  FastResult operator()(const FastCall& call) {
    if (rule_.length == 0 || call[0].shape != shape_) ABSL_RETURN_IF_ERROR(Plan(call));
    const Codes in = call[0].WithStrides(StridesOf(shape_), call.workspace);
    Codes out = Codes::Unfilled(shape_, in.strides, rule_.grid.wide, call.workspace);
    call.workspace.ForEachPart(
        in.size() / rule_.length, 2 * rule_.length, [&](int64_t begin, int64_t end) {
          HWY_DYNAMIC_DISPATCH(NormalizeRows)(rule_, in, out.data(), begin, end);
        });
    return One(std::move(out));
  }

 private:
  absl::Status Plan(const FastCall& call) {
    constexpr int64_t kLongestRow = 1 << 21;  // whose squares a double sums exactly
    const Shape& shape = call[0].shape;
    const absl::StatusOr<int> axis =
        NormalizeAxis(rule_.by_row ? 2 : call.node.Int("axis"), shape.size());
    if (!axis.ok()) return Declined();
    const Shape row(shape.begin() + *axis, shape.end());
    const Shape wanted = rule_.by_row ? Shape{shape[1]} : row;
    const absl::StatusOr<Tensor> gains = StretchTo(gain_, wanted);
    const absl::StatusOr<Tensor> shifts = StretchTo(shift_, wanted);
    if (!gains.ok() || !shifts.ok() || ElementCount(row) > kLongestRow) return Declined();
    shape_ = shape;
    rule_.length = ElementCount(row);
    rule_.gains = gains->ToDoubles();
    rule_.shifts = shifts->ToDoubles();
    if (!rule_.by_row) {
      rule_.gains.resize(rule_.length + kMostLanes);
      rule_.shifts.resize(rule_.length + kMostLanes);
    }
    return absl::OkStatus();
  }

  Tensor gain_;
  Tensor shift_;
  NormRule rule_;
  Shape shape_;
};

}  // namespace

absl::StatusOr<FastKernel> PrepareNorm(const KernelRequest& request) {
  const Node& node = request.node;
  if (!node.Is("LayerNormalization") && !node.Is("RMSNormalization") &&
      !node.Is("InstanceNormalization")) {
    return Declined();
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor gain, ConstantInOutputSteps(request, 1));
  ABSL_ASSIGN_OR_RETURN(const Tensor shift, node.has_input(2) ? ConstantInOutputSteps(request, 2)
                                                              : Tensor::FloatScalar(0));
  // Without an epsilon, an even row is a NaN.
  if (!gain.has_value() || !shift.has_value() || node.outputs.size() > 1 ||
      !(node.Float("epsilon") > 0)) {
    return Declined();
  }
  return FastKernel{"norm", NormKernel(request, gain, shift)};
}

}  // namespace qconv
#endif
