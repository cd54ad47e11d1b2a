#include "converter/compare/step_detection.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

namespace qconv {
namespace {

// In steps. float32 blurs a 16-bit code by under a hundredth.
constexpr double kBlur = 0.03;
constexpr size_t kFewestGaps = 12;
// So many are all even by chance once in a million times.
constexpr size_t kFewestCodes = 21;
constexpr double kMostSteps = 0x1p17;

}  // namespace

bool AreMultiplesOf(const std::vector<double>& numbers, double step) {
  return std::ranges::all_of(
      numbers, [&](double x) { return std::abs(std::remainder(x / step, 1)) <= kBlur; });
}

void CommonFactor::Add(const std::vector<double>& numbers, double step) {
  for (size_t i = 0; i < numbers.size() && factor_ != 1; ++i) {
    const int64_t code = std::llround(numbers[i] / step);
    if (codes_.size() < kFewestCodes) codes_.insert(code);
    factor_ = std::gcd(factor_, code);
  }
}

int64_t CommonFactor::value() const { return codes_.size() < kFewestCodes ? 1 : factor_; }

std::optional<double> StepOfNumbers(std::vector<double> numbers) {
  if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) return std::nullopt;
  std::ranges::sort(numbers);
  std::vector<double> gaps;
  for (size_t i = 1; i < numbers.size(); ++i) {
    if (numbers[i] > numbers[i - 1]) gaps.push_back(numbers[i] - numbers[i - 1]);
  }
  if (gaps.size() < kFewestGaps) return std::nullopt;
  std::ranges::sort(gaps);
  if ((numbers.back() - numbers.front()) / gaps[0] > kMostSteps) return std::nullopt;

  // Each gap sharpens the estimate with which the next, longer one is counted.
  double length = gaps[0];
  double steps = 1;
  for (const double gap : gaps) {
    const double count = gap / length * steps;
    if (std::abs(std::remainder(count, 1)) > 4 * kBlur) return std::nullopt;
    length += gap;
    steps += std::round(count);
  }
  return length / steps;
}

}  // namespace qconv
