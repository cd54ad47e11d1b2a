#include "passes/support/weight_grids.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "passes/support/weight_types.h"

namespace qconv {
namespace {

// Zero point 0, with each channel's scale kept unless its codes overshoot by more than one.
// One too many is common: negating the lowest code of a symmetric grid gives it.
absl::StatusOr<WeightGrid> Centre(const Tensor& numbers, const Encoding& grid, CodeType type) {
  const std::vector<Interval> ranges = ChannelRanges(numbers, grid.granularity());
  std::vector<float> scales = grid.scales();
  double error = 0;
  for (size_t i = 0; i < scales.size(); ++i) {
    const double overshoot =
        std::round(std::max(ranges[i].hi / scales[i] - static_cast<double>(type.max()),
                            static_cast<double>(type.min()) - ranges[i].lo / scales[i]));
    if (overshoot > 1)
      scales[i] = static_cast<float>(ranges[i].magnitude() / static_cast<double>(type.max()));
    if (overshoot > 0) error = std::max(error, overshoot > 1 ? 0.5 : 1.0);
  }
  ABSL_ASSIGN_OR_RETURN(Encoding centred, CentredGrid(type, grid.granularity(), std::move(scales)));
  return WeightGrid{std::move(centred), error};
}

Granularity FinestGranularity(const WeightRules& rules) {
  return rules.channel_axis && !rules.types.per_channel.empty()
             ? Granularity::PerAxis(*rules.channel_axis)
             : Granularity{};
}

const std::vector<CodeType>& TypesAt(Granularity granularity, const WeightRules& rules) {
  return granularity == Granularity{} ? rules.types.per_tensor : rules.types.per_channel;
}

}  // namespace

CodeType NearestType(const std::vector<CodeType>& types, int bits) {
  return std::ranges::min(types, {}, [&](CodeType type) {
    return std::pair(type.bits < bits, std::abs(type.bits - bits));
  });
}

absl::StatusOr<WeightGrid> FreshWeightGrid(const Tensor& numbers, const WeightRules& rules,
                                           int bits) {
  const Granularity granularity = FinestGranularity(rules);
  const CodeType type = NearestType(TypesAt(granularity, rules), bits);
  ABSL_ASSIGN_OR_RETURN(Encoding grid, type.is_signed
                                           ? SymmetricGrid(numbers, type.bits, granularity)
                                           : CoveringGrid(ChannelRanges(numbers, {})[0], type));
  if (const std::optional<int64_t> unit = CommonUnit(numbers);
      unit && Snap(numbers, grid) != numbers) {
    const std::optional<Encoding> whole =
        GridOfMultiples(ChannelRanges(numbers, {})[0], *unit, type);
    if (whole && TakesWeight(rules.types, *whole, rules.channel_axis)) grid = *whole;
  }
  return WeightGrid{std::move(grid), 0.5};
}

std::optional<Encoding> ExpandedLpbqGrid(const Encoding& grid, const WeightRules& rules) {
  const std::optional<BlockMultipliers>& lpbq = grid.lpbq();
  if (!lpbq || FinestGranularity(rules) != Granularity::PerAxis(lpbq->channel_axis))
    return std::nullopt;
  return MultipliedGrid(grid, NearestType(rules.types.per_channel, MultipliedBits(grid)));
}

absl::StatusOr<WeightGrid> WideWeightGrid(const Tensor& numbers, const Encoding& grid,
                                          const WeightRules& rules) {
  const Granularity granularity = absl::c_linear_search(rules.types.per_channel, kWideWeight)
                                      ? FinestGranularity(rules)
                                      : Granularity{};
  const bool aligned = grid.per_tensor() || grid.granularity() == granularity;
  std::vector<float> scales;
  double error = 0;
  for (const Interval range : ChannelRanges(numbers, granularity)) {
    const double old = grid.scale(aligned ? scales.size() : 0);
    const double finest = CentredScale(range, kWideWeight.min(), rules.highest_wide_code);
    if (finest > 0 && (!aligned || old < finest)) {
      scales.push_back(static_cast<float>(finest));
      error = 0.5;
    } else {
      scales.push_back(
          static_cast<float>(finest > 0 ? std::ldexp(old, -std::ilogb(old / finest)) : old));
    }
  }
  ABSL_ASSIGN_OR_RETURN(Encoding wide, CentredGrid(kWideWeight, granularity, std::move(scales)));
  return WeightGrid{std::move(wide), error};
}

absl::StatusOr<WeightGrid> NearestWeightGrid(const Tensor& numbers, const Encoding& grid,
                                             const WeightRules& rules) {
  const int bits = grid.type().bits;
  if (!grid.per_tensor() && grid.granularity() != FinestGranularity(rules))
    return FreshWeightGrid(numbers, rules, std::max(bits, 8));
  const std::vector<CodeType>& types = TypesAt(grid.granularity(), rules);
  const CodeType nearest = NearestType(types, bits);
  if (nearest.bits < bits) return FreshWeightGrid(numbers, rules, bits);
  for (const CodeType type : types) {
    // Codes less their zero points need one more bit, which costs little up to 8.
    if (type.bits < nearest.bits || type.bits > std::max(nearest.bits, 8)) continue;
    if (!type.is_signed) {
      ABSL_ASSIGN_OR_RETURN(Encoding wide, WidenedGrid(grid, type));
      return WeightGrid{std::move(wide), 0};
    }
    ABSL_ASSIGN_OR_RETURN(WeightGrid centred, Centre(numbers, grid, type));
    if (centred.error_steps == 0) return centred;
  }
  return nearest == kWideWeight ? WideWeightGrid(numbers, grid, rules)
                                : Centre(numbers, grid, nearest);
}

}  // namespace qconv
