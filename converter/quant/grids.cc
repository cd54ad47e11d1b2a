#include "converter/quant/grids.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

namespace qconv {
namespace {

// Qualcomm's tools widen any narrower range, which would move the grid.
constexpr double kNarrowestRange = 1e-4;

}  // namespace

absl::StatusOr<Encoding> CoveringGrid(Interval range, CodeType type) {
  if (!range.bounded()) return ModelFault("no grid holds an unbounded range");
  range = range.Hull(Interval::Point(0));
  range.hi = std::max(range.hi, range.lo + kNarrowestRange);
  const auto steps = static_cast<double>(type.max() - type.min());
  // Zero must be a code, so each side of it gets a whole number of steps.
  const auto scale_with = [&](double below) {
    return std::max(range.lo < 0 ? -range.lo / below : 0,
                    range.hi > 0 ? range.hi / (steps - below) : 0);
  };
  const double share = -range.lo / (range.hi - range.lo) * steps;
  const double below = std::ranges::min({std::floor(share), std::ceil(share)}, {}, scale_with);
  const double scale = scale_with(below);
  return Encoding::PerTensor(type, static_cast<float>(scale),
                             type.min() + static_cast<int64_t>(below));
}

absl::StatusOr<Encoding> AimetGrid(Interval range, int bits, bool symmetric) {
  if (!range.bounded()) return BadInput("min and max must be finite, and in that order");
  const CodeType type{.bits = bits};
  range = range.Hull(Interval::Point(0));
  range.hi = std::max(range.hi, range.lo + 1e-5);
  if (symmetric) {
    const double half = std::ldexp(1, bits - 1);
    const double scale = std::max(-range.lo / half, range.hi / (half - 1));
    return Encoding::PerTensor(type, static_cast<float>(scale), std::llround(half));
  }
  const double scale = (range.hi - range.lo) / static_cast<double>(type.max());
  return Encoding::PerTensor(type, static_cast<float>(scale), std::llround(-range.lo / scale));
}

absl::StatusOr<Encoding> SymmetricGrid(const Tensor& reals, int bits, Granularity granularity) {
  const CodeType type{.bits = bits, .is_signed = true};
  std::vector<float> scales;
  for (const Interval range : ChannelRanges(reals, granularity)) {
    const double largest = range.magnitude() > 0 ? range.magnitude() : kNarrowestRange;
    scales.push_back(static_cast<float>(largest / static_cast<double>(type.max())));
  }
  return CentredGrid(type, granularity, std::move(scales));
}

absl::StatusOr<Encoding> CentredGrid(CodeType type, Granularity granularity,
                                     std::vector<float> scales) {
  std::vector<int64_t> zeros(scales.size());
  return Encoding::Make(type, granularity, std::move(scales), std::move(zeros));
}

absl::StatusOr<Encoding> WidenedGrid(const Encoding& encoding, CodeType type) {
  const Encoding narrow = encoding.WithSign(type.is_signed);
  ABSL_ASSIGN_OR_RETURN(const Encoding wide, Encoding::Make(type, narrow.granularity(),
                                                            narrow.scales(), narrow.zero_points()));
  return wide.WithRounding(encoding.rounding());
}

std::vector<Interval> ChannelRanges(const Tensor& tensor, Granularity granularity) {
  const bool per_axis = granularity.kind == Granularity::Kind::kPerAxis;
  const int64_t run = per_axis ? StridesOf(tensor.shape())[granularity.axis] : tensor.size();
  std::vector<Interval> ranges(per_axis ? tensor.shape()[granularity.axis] : 1, Interval::Empty());
  const std::vector<double> values = tensor.ToDoubles();
  for (int64_t begin = 0; begin < tensor.size(); begin += run) {
    Interval& range = ranges[begin / run % ranges.size()];
    for (const double value : std::span<const double>(values).subspan(begin, run)) {
      range = range.Hull(std::isnan(value) ? Interval{} : Interval::Point(value));
    }
  }
  return ranges;
}

}  // namespace qconv
