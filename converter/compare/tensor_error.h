#ifndef QCONV_COMPARE_TENSOR_ERROR_H_
#define QCONV_COMPARE_TENSOR_ERROR_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "converter/compare/step_detection.h"
#include "converter/ir/graph.h"
#include "converter/verify/difference.h"

namespace qconv {

// One kind of error of one tensor, over all samples.
struct ErrorSize {
  NoiseMeter meter;
  double steps = 0;  // the largest

  void Add(const Tensor& reference, const Tensor& actual, double step);
  double decibels() const { return meter.decibels(); }
};

struct Histogram {
  static constexpr int kBins = 64;

  Interval range = Interval::Empty();  // later samples that leave it count in its ends
  std::array<int64_t, kBins> expected{};
  std::array<int64_t, kBins> found{};
};

// One sample of one tensor.
struct Observation {
  Tensor reference;  // from the reference's own run
  Tensor expected;   // from the reference, given the subject's earlier tensors
  Tensor found;      // the subject's
  Tensor unrounded;  // like `expected`, with no rounding in the tensors that the subject lacks
};

// How one tensor of the subject differs from the reference's.
struct TensorError {
  std::string op;      // empty for an input
  std::string weight;  // of that op, if it has one
  std::optional<Encoding> grid;
  bool is_output = false;
  int hidden_roundings =
      0;  // in a row before it, in tensors that the subject lacks; their error counts as its own

  ErrorSize own;        // found against expected
  ErrorSize inherited;  // expected against reference
  ErrorSize total;      // found against reference
  double clipped = 0;   // the largest share of a sample that lay beyond the grid
  Histogram histogram;
  size_t worst_sample = 0;

  // What tells a fault from noise.
  ErrorSize rounding;   // expected against unrounded
  NoiseMeter excess;    // of own error, beyond what two roundings can differ by
  NoiseMeter clipping;  // of the expected numbers, were they only clamped
  double step = 0;
  double span = 0;           // of the expected numbers, in steps
  double shift = 0;          // in steps, if most numbers are off by one amount
  bool leaves_grid = false;  // in range or in step
  CommonFactor factor;       // of the found codes
  int64_t nonzero = 0;
  int64_t moved = 0;  // numbers with another code than expected
  bool is_fixed_by_target = false;

  bool is_on_other_grid() const;

  // `other_steps` are those that the target may use instead of the grid's.
  void Add(size_t sample, const Observation& seen, const std::vector<double>& other_steps);
};

}  // namespace qconv

#endif  // QCONV_COMPARE_TENSOR_ERROR_H_
