#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "converter/kernels/internal/kernels.h"
#include "converter/numerics/matrix.h"
#include "converter/ops/step_ratios.h"
#include "converter/tensor/strided.h"

#ifndef QCONV_FAST_BINARY_JOB_
#define QCONV_FAST_BINARY_JOB_
namespace qconv {
enum class BinaryOp : uint8_t { kAdd, kSub, kMul, kDiv, kPRelu };

struct BinaryRule {
  BinaryOp op;
  std::array<int32_t, 2> zero_points;
  StepRatios ratios;
  OutputGrid grid;
};

// The output and both inputs, as rows. Along a row an input moves by one element, or stays.
struct BinaryJob {
  const BinaryRule& rule;
  const StridedRows<3>& rows;
  std::array<const Codes*, 3> tensors;
};
}  // namespace qconv
#endif

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/binary.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

HWY_INLINE Reals IfNegative(Reals test, Reals yes, Reals no) {
  const Doubles zero = hn::Zero(DoubleTag());
  return {hn::IfThenElse(hn::Lt(test.lower, zero), yes.lower, no.lower),
          hn::IfThenElse(hn::Lt(test.upper, zero), yes.upper, no.upper)};
}

// The formulas of the plain kernels, operation for operation.
template <BinaryOp kOp>
HWY_INLINE Reals Steps(Ints first, Ints second, const StepRatios& m) {
  if constexpr (kOp == BinaryOp::kDiv) {
    // 0 / 0 gets the lowest code, as -1 / 0 does.
    const auto undefined = hn::Eq(hn::Or(first, second), hn::Zero(IntTag()));
    first = hn::Or(first, hn::VecFromMask(IntTag(), undefined));
  }
  const Reals a = ToReals(first);
  const Reals b = ToReals(second);
  if constexpr (kOp == BinaryOp::kAdd) return a * Splat(m.a) + b * Splat(m.b);
  if constexpr (kOp == BinaryOp::kSub) return a * Splat(m.a) - b * Splat(m.b);
  if constexpr (kOp == BinaryOp::kMul) return a * b * Splat(m.product);
  if constexpr (kOp == BinaryOp::kDiv) return a / b * Splat(m.quotient);
  return IfNegative(a, a * b * Splat(m.product), a * Splat(m.a));
}

class RowOperand {
 public:
  RowOperand(const BinaryJob& job, size_t index, int64_t start)
      : codes_(job.tensors[index]->data() + start * job.tensors[index]->width()),
        wide_(job.tensors[index]->wide),
        stays_(job.rows.row().strides[index] == 0),
        zero_point_(hn::Set(IntTag(), job.rule.zero_points[index - 1])),
        first_(hn::Sub(hn::BroadcastLane<0>(LoadCodes(codes_, 0, wide_)), zero_point_)) {}

  HWY_INLINE Ints operator[](int64_t at) const {
    return stays_ ? first_ : hn::Sub(LoadCodes(codes_, at, wide_), zero_point_);
  }

 private:
  const char* codes_;
  bool wide_;
  bool stays_;
  Ints zero_point_;
  Ints first_;
};

template <BinaryOp kOp>
void CombineRowAs(const BinaryJob& job, const StridedRows<3>::Offsets& starts, int64_t begin,
                  int64_t end) {
  const VectorRequantizer requantize(job.rule.grid.requantize);
  const StepRatios ratios = job.rule.ratios;
  const RowOperand a(job, 1, starts[1]);
  const RowOperand b(job, 2, starts[2]);
  const bool wide = job.rule.grid.wide;
  char* out = job.tensors[0]->data() + starts[0] * job.tensors[0]->width();
  for (int64_t i = begin; i < end; i += kLanes) {
    StoreCodes(requantize(Steps<kOp>(a[i], b[i], ratios)), out, i, wide, end - i);
  }
}

void CombineRow(const BinaryJob& job, const StridedRows<3>::Offsets& starts, int64_t begin,
                int64_t end) {
  using enum BinaryOp;
  static constexpr std::array kVariants = {CombineRowAs<kAdd>, CombineRowAs<kSub>,
                                           CombineRowAs<kMul>, CombineRowAs<kDiv>,
                                           CombineRowAs<kPRelu>};
  kVariants[static_cast<size_t>(job.rule.op)](job, starts, begin, end);
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(CombineRow);

namespace {

// The operand in the output's order of axes, with a stride of zero where it is repeated.
Codes Aligned(Codes operand, const Codes& out, const AxisOrder& order, Workspace& workspace) {
  const size_t missing = out.shape.size() - operand.shape.size();
  operand.shape.insert(operand.shape.begin(), missing, 1);
  operand.strides.insert(operand.strides.begin(), missing, 0);
  operand = operand.InOrder(order, workspace);
  for (size_t axis = 0; axis < operand.shape.size(); ++axis) {
    if (operand.shape[axis] == 1) operand.strides[axis] = 0;
  }
  return operand;
}

FastResult Combine(const BinaryRule& rule, const FastCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Shape shape, Broadcast(call[0].shape, call[1].shape));
  const Codes& leader = call[call[0].shape == shape ? 0 : 1];
  const AxisOrder order = leader.shape == shape ? leader.order() : RowMajor(shape.size());
  Codes out = Codes::Unfilled(shape, StridesInOrder(shape, order), rule.grid.wide, call.workspace);
  const Codes a = Aligned(call[0], out, order, call.workspace);
  const Codes b = Aligned(call[1], out, order, call.workspace);
  const StridedRows<3> rows(shape, {&out.strides, &a.strides, &b.strides});
  const BinaryJob job{rule, rows, {&out, &a, &b}};
  const auto combine = HWY_DYNAMIC_POINTER(CombineRow);
  const int64_t length = rows.row().size;
  if (rows.count() == 1) {
    call.workspace.ForEachPart(length, 1,
                               [&](int64_t begin, int64_t end) { combine(job, {}, begin, end); });
  } else {
    call.workspace.ForEachPart(rows.count(), length, [&](int64_t begin, int64_t end) {
      rows.ForEach(begin, end, [&](const auto& starts) { combine(job, starts, 0, length); });
    });
  }
  return One(std::move(out));
}

}  // namespace

absl::StatusOr<FastKernel> PrepareBinary(const KernelRequest& request) {
  constexpr std::array<std::string_view, 5> kNames = {"Add", "Sub", "Mul", "Div", "PRelu"};
  const auto* name = std::ranges::find(kNames, request.node.op);
  if (name == kNames.end()) return Declined();
  const Encoding a = InputGrid(request, 0);
  const Encoding b = InputGrid(request, 1);
  const BinaryRule rule{
      static_cast<BinaryOp>(name - kNames.begin()),
      {static_cast<int32_t>(a.zero_point()), static_cast<int32_t>(b.zero_point())},
      StepRatios(a, b, request.output_grid()),
      OutputGrid(request)};
  return FastKernel{"binary", [rule](const FastCall& call) { return Combine(rule, call); }};
}

}  // namespace qconv
#endif
