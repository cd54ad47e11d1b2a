#include "converter/verify/difference.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace qconv {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace

double Distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a - b) ? std::abs(a - b) : kInfinity;
}

double StepOf(const Tensor& reference, const Encoding* grid) {
  constexpr double kFloatStep = 1e-4;
  if (grid != nullptr) return std::ranges::max(grid->scales());
  if (!IsFloat(reference.dtype())) return 0;
  double largest = 0;
  for (const double x : reference.ToDoubles()) {
    if (std::isfinite(x)) largest = std::max(largest, std::abs(x));
  }
  return kFloatStep * largest;
}

double StepsApart(const Tensor& reference, const Tensor& actual, double step) {
  if (reference.shape() != actual.shape()) return kInfinity;
  if (reference == actual) return 0;
  const std::vector<double> expected = reference.ToDoubles();
  const std::vector<double> found = actual.ToDoubles();
  double largest = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    largest = std::max(largest, Distance(expected[i], found[i]));
  }
  return largest == 0 ? 0 : largest / step;
}

bool Exceeds(double steps, double tolerance) {
  constexpr double kFloat32Blur = 0x1p-6;  // twice the rounding of two numbers 2^16 steps from zero
  return steps > tolerance * (1 + kFloat32Blur);
}

double SaturatedShare(const Tensor& reals, const Encoding& grid) {
  const Interval inner = grid.range().Widened(-grid.scale() / 2);
  const auto count = std::ranges::count_if(reals.ToDoubles(),
                                           [&](double x) { return x != 0 && !inner.Contains(x); });
  return count == 0 ? 0 : static_cast<double>(count) / static_cast<double>(reals.size());
}

void NoiseMeter::Add(const Tensor& reference, const Tensor& actual) {
  if (reference.shape() != actual.shape()) {
    noise_ = kInfinity;
    return;
  }
  const std::vector<double> expected = reference.ToDoubles();
  const std::vector<double> found = actual.ToDoubles();
  for (size_t i = 0; i < expected.size(); ++i) {
    const double distance = Distance(expected[i], found[i]);
    if (std::isfinite(expected[i])) signal_ += expected[i] * expected[i];
    noise_ += distance * distance;
  }
}

double NoiseMeter::decibels() const {
  return noise_ == 0 ? kInfinity : 10 * std::log10(signal_ / noise_);
}

}  // namespace qconv
