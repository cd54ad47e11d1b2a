#ifndef QCONV_VERIFY_DIFFERENCE_H_
#define QCONV_VERIFY_DIFFERENCE_H_

#include <cstdint>

#include "converter/quant/encoding.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// The size of one step of a tensor: its grid's scale or, in float, a small part of its largest
// number. Integers have none, and must be equal.
double StepOf(const Tensor& reference, const Encoding* grid);

// Zero for two NaNs, and infinite for one.
double Distance(double a, double b);

// The largest difference, in steps. Infinite if the shapes differ, or if only one has a NaN.
double StepsApart(const Tensor& reference, const Tensor& actual, double step);

// Whether a difference is more than `tolerance` steps. Two codes a step apart are not exactly so
// once they are float32, and that blur is not counted.
bool Exceeds(double steps, double tolerance);

// Edits can keep their promises and still cost too much: a new grid may be coarse, or a dropped
// one may have clipped. A few steps are never that, however faint the signal.
bool CostsTooMuch(double decibels, double steps, const Encoding* grid);

// The share of the numbers that lie at an end of the grid, other than at zero.
double SaturatedShare(const Tensor& reals, const Encoding& grid);

// A signal-to-noise ratio over many pairs of tensors.
class NoiseMeter {
 public:
  void Add(const Tensor& reference, const Tensor& actual);
  void Add(const NoiseMeter& other) {
    Add(other.signal_, other.noise_);
    count_ += other.count_;
    unequal_ += other.unequal_;
  }
  void Add(double signal, double noise) {
    signal_ += signal;
    noise_ += noise;
  }
  // Infinite if there is no noise.
  double decibels() const;
  // These two are of the numbers that came in tensors.
  double RootMeanSquareError() const;
  double EqualShare() const;

 private:
  double signal_ = 0;
  double noise_ = 0;
  int64_t count_ = 0;
  int64_t unequal_ = 0;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_DIFFERENCE_H_
