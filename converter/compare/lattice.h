#ifndef QCONV_COMPARE_LATTICE_H_
#define QCONV_COMPARE_LATTICE_H_

#include <optional>
#include <vector>

#include "converter/tensor/tensor.h"

namespace qconv {

// Quantized numbers give their grid away: all are whole multiples of its step.

bool AreMultiplesOf(const std::vector<double>& numbers, double step);

// The step, if there are enough different numbers to be sure of one.
std::optional<double> StepOfNumbers(std::vector<double> numbers);

}  // namespace qconv

#endif  // QCONV_COMPARE_LATTICE_H_
