#ifndef QCONV_COMPARE_STEP_DETECTION_H_
#define QCONV_COMPARE_STEP_DETECTION_H_

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "converter/tensor/tensor.h"

namespace qconv {

// Quantized numbers give their grid away: all are whole multiples of its step.

bool AreMultiplesOf(const std::vector<double>& numbers, double step);

// For multiples of a step: the greatest number of steps that divides them all.
class CommonFactor {
 public:
  void Add(const std::vector<double>& numbers, double step);
  // 1 while there are too few different numbers to be sure.
  int64_t value() const;

 private:
  int64_t factor_ = 0;
  std::set<int64_t> codes_;  // the first few
};

// The step, if there are enough different numbers to be sure of one.
std::optional<double> StepOfNumbers(std::vector<double> numbers);

}  // namespace qconv

#endif  // QCONV_COMPARE_STEP_DETECTION_H_
