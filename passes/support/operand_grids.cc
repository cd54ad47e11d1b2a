#include "passes/support/operand_grids.h"

#include <optional>

#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

std::optional<Encoding> GridOfWholeNumbers(const Tensor& numbers, CodeType type) {
  const std::optional<int64_t> unit = CommonUnit(numbers);
  return unit ? GridOfMultiples(ChannelRanges(numbers, {})[0], *unit, type) : std::nullopt;
}

}  // namespace

absl::StatusOr<Encoding> OperandGrid(const Tensor& numbers, CodeType type) {
  const Interval range = numbers.size() == 0 ? Interval::Point(0) : ChannelRanges(numbers, {})[0];
  ABSL_ASSIGN_OR_RETURN(const Encoding covering, CoveringGrid(range, type));
  const std::optional<Encoding> whole = GridOfWholeNumbers(numbers, type);
  return whole && Snap(numbers, covering) != numbers ? *whole : covering;
}

bool NeedsWideOp(const Rewriter& rewriter, const Value& constant) {
  if (rewriter.options().cautions.widened.contains(constant.name)) return true;
  if (!constant.quant.unspecified()) return false;
  const Tensor numbers = constant.constant->Materialize().value_or(Tensor());
  return !GridOfWholeNumbers(numbers, {.bits = 8}) && GridOfWholeNumbers(numbers, {.bits = 16});
}

}  // namespace qconv
