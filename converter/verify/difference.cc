#include "converter/verify/difference.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace qconv {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The tensors have one shape. Float32, the type of all large ones, is read where it lies.
template <typename Visitor>
void ForEachPair(const Tensor& first, const Tensor& second, Visitor visit) {
  const auto zip = [&](const auto& a, const auto& b) {
    for (size_t i = 0; i < a.size(); ++i) visit(a[i], b[i]);
  };
  if (first.dtype() == DType::kFloat32 && second.dtype() == DType::kFloat32)
    return zip(first.elements<float>(), second.elements<float>());
  zip(first.ToDoubles(), second.ToDoubles());
}

}  // namespace

double Distance(double a, double b) {
  if (std::isfinite(a - b)) return std::abs(a - b);
  return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : kInfinity;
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
  double largest = 0;
  ForEachPair(reference, actual, [&](double expected, double found) {
    largest = std::max(largest, Distance(expected, found));
  });
  return largest == 0 ? 0 : largest / step;
}

bool Exceeds(double steps, double tolerance) {
  constexpr double kFloat32Blur = 0x1p-6;  // twice the rounding of two numbers 2^16 steps from zero
  return steps > tolerance * (1 + kFloat32Blur);
}

bool CostsTooMuch(double decibels, double steps, const Encoding* grid) {
  return steps > 4 && decibels < (grid && grid->type().bits <= 8 ? 20 : 30);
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
  double signal = signal_;
  double noise = noise_;
  int64_t unequal = 0;
  ForEachPair(reference, actual, [&](double expected, double found) {
    const double distance = Distance(expected, found);
    if (std::isfinite(expected)) signal += expected * expected;
    noise += distance * distance;
    unequal += static_cast<int>(distance > 0);
  });
  signal_ = signal;
  noise_ = noise;
  count_ += reference.size();
  unequal_ += unequal;
}

double NoiseMeter::RootMeanSquareError() const {
  return noise_ == 0 ? 0 : std::sqrt(noise_ / static_cast<double>(count_));
}

double NoiseMeter::EqualShare() const {
  return unequal_ == 0 ? 1 : 1 - static_cast<double>(unequal_) / static_cast<double>(count_);
}

double NoiseMeter::decibels() const {
  return noise_ == 0 ? kInfinity : 10 * std::log10(signal_ / noise_);
}

}  // namespace qconv
