#ifndef QCONV_PASSES_SUPPORT_WEIGHT_GRIDS_H_
#define QCONV_PASSES_SUPPORT_WEIGHT_GRIDS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "converter/target/profile.h"

namespace qconv {

// Ways to choose a grid that a target takes for a constant weight.

struct WeightRules {
  WeightTypes types;
  std::optional<int> channel_axis;  // absent if the weight must have one scale
  int64_t highest_wide_code;        // for signed 16-bit codes
};

struct WeightGrid {
  Encoding grid;
  double error_steps;  // 0 if every number stays
};

inline constexpr CodeType kWideWeight{.bits = 16, .is_signed = true};

// The narrowest of `types` with at least `bits`, the earliest among equals; failing that, the
// widest.
CodeType NearestType(const std::vector<CodeType>& types, int bits);

// Over the numbers' own range.
absl::StatusOr<WeightGrid> FreshWeightGrid(const Tensor& numbers, const WeightRules& rules,
                                           int bits);

// As close to `grid`, on which the numbers lie, as the rules allow.
absl::StatusOr<WeightGrid> NearestWeightGrid(const Tensor& numbers, const Encoding& grid,
                                             const WeightRules& rules);

// An LPBQ weight's codes times their multipliers lie on its channels' own scales. Nothing if the
// grid is another kind, or no type with a scale for each channel holds those products.
std::optional<Encoding> ExpandedLpbqGrid(const Encoding& grid, const WeightRules& rules);

// Signed 16-bit codes that fill their range. Where it can, a channel's scale is `grid`'s divided by
// a power of two, so that its numbers stay.
absl::StatusOr<WeightGrid> WideWeightGrid(const Tensor& numbers, const Encoding& grid,
                                          const WeightRules& rules);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_WEIGHT_GRIDS_H_
