#include "converter/compare/tensor_error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/compare/step_detection.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

constexpr double kRoundingSteps = 1.5;
constexpr double kTableSteps = 16;

Interval FiniteRange(const std::vector<double>& numbers) {
  Interval range = Interval::Point(0);
  for (const double x : numbers) {
    if (std::isfinite(x)) range = range.Hull(Interval::Point(x));
  }
  return range;
}

void Count(const std::vector<double>& numbers, Interval range,
           std::array<int64_t, Histogram::kBins>& bins) {
  for (const double x : numbers) {
    const double place = (x - range.lo) / (range.hi - range.lo) * Histogram::kBins;
    ++bins[place > 0 ? static_cast<size_t>(std::min<double>(place, Histogram::kBins - 1)) : 0];
  }
}

// The error that most numbers share, if it is a step or more.
double CommonShift(const std::vector<double>& expected, const std::vector<double>& found,
                   double step) {
  constexpr size_t kFewest = 8;
  if (expected.size() < kFewest) return 0;
  std::vector<double> errors(expected.size());
  for (size_t i = 0; i < errors.size(); ++i) {
    errors[i] = std::isfinite(found[i] - expected[i]) ? (found[i] - expected[i]) / step : 0;
  }
  const auto middle = errors.begin() + std::ssize(errors) / 2;
  std::nth_element(errors.begin(), middle, errors.end());
  const double median = *middle;
  const double slack = std::max(0.25, std::abs(median) / 8);
  const auto sharing = std::ranges::count_if(
      errors, [&](double error) { return std::abs(error - median) <= slack; });
  return std::abs(median) > 0.9 && 10 * sharing >= 9 * std::ssize(errors) ? median : 0;
}

bool IsMostlyOneNumber(std::vector<double> numbers) {
  std::erase_if(numbers, [](double x) { return std::isnan(x); });
  if (numbers.empty()) return true;
  const auto middle = numbers.begin() + std::ssize(numbers) / 2;
  std::nth_element(numbers.begin(), middle, numbers.end());
  return 2 * std::ranges::count(numbers, *middle) >= std::ssize(numbers);
}

bool LeavesGrid(const Encoding& grid, const std::vector<double>& found,
                const std::vector<double>& other_steps) {
  if (!grid.per_tensor()) return false;
  if (!AreMultiplesOf(found, grid.scale())) {
    return std::ranges::none_of(other_steps,
                                [&](double step) { return AreMultiplesOf(found, step); });
  }
  return !grid.range().Widened(kRoundingSteps * grid.scale()).Contains(FiniteRange(found));
}

}  // namespace

bool TensorError::is_on_other_grid() const {
  // The other side may keep the grid that the model had, and the target's table may lack a bit.
  if (is_fixed_by_target && own.steps <= kTableSteps) return false;
  // A grid with a multiple of the step lies on this one too. Unlike data that is coarse by itself,
  // it moves many numbers, by up to half its step.
  const auto multiple = static_cast<double>(factor.value());
  return leaves_grid || (multiple > 1 && 4 * moved > nonzero && 4 * own.steps > multiple);
}

void ErrorSize::Add(const Tensor& reference, const Tensor& actual, double step) {
  meter.Add(reference, actual);
  steps = std::max(steps, StepsApart(reference, actual, step));
}

void TensorError::Add(size_t sample, const Observation& seen,
                      const std::vector<double>& other_steps) {
  const std::vector<double> expected = seen.expected.ToDoubles();
  const std::vector<double> found = seen.found.ToDoubles();
  step = IsFloat(seen.expected.dtype()) ? StepOf(seen.expected, grid ? &*grid : nullptr) : 1;
  if (!grid) step = std::max(step, StepOfNumbers(found).value_or(0));

  const double steps_before = own.steps;
  own.Add(seen.expected, seen.found, step);
  if (own.steps > steps_before) worst_sample = sample;
  inherited.Add(seen.reference, seen.expected, step);
  total.Add(seen.reference, seen.found, step);
  rounding.Add(seen.expected, seen.unrounded, step);
  if (seen.expected.shape() != seen.found.shape()) {
    excess.Add(0, 1);
    return;
  }

  for (size_t i = 0; i < found.size(); ++i) {
    nonzero += static_cast<int>(expected[i] != 0);
    moved += static_cast<int>(Distance(expected[i], found[i]) > step / 2);
    const double beyond = std::max(0.0, Distance(expected[i], found[i]) - kRoundingSteps * step);
    excess.Add(std::isfinite(expected[i]) ? expected[i] * expected[i] : 0, beyond * beyond);
  }
  const Interval range = FiniteRange(expected);
  span = std::max(span, (range.hi - range.lo) / step);
  if (grid) {
    clipping.Add(seen.expected, ClampTo(seen.expected, *grid));
    leaves_grid = leaves_grid || LeavesGrid(*grid, found, other_steps);
    if (!leaves_grid && grid->per_tensor()) factor.Add(found, step);
    is_fixed_by_target = absl::c_linear_search(other_steps, step);
  }
  // On an unknown grid, one number's rounding may be any number of these steps.
  if (shift == 0 && (grid || (IsFloat(seen.found.dtype()) && !IsMostlyOneNumber(found))))
    shift = CommonShift(expected, found, step);

  if (!histogram.range.bounded()) {
    const Interval all = range.Hull(FiniteRange(found)).Hull(grid ? grid->range() : range);
    histogram.range = all.Widened(all.hi > all.lo ? (all.hi - all.lo) / 32 : 1);
  }
  Count(expected, histogram.range, histogram.expected);
  Count(found, histogram.range, histogram.found);
}

}  // namespace qconv
