#ifndef QCONV_QUANT_ROUNDING_H_
#define QCONV_QUANT_ROUNDING_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "converter/base/thread_pool.h"
#include "converter/quant/encoding.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// The only code that rounds to a grid, clamps to one, or moves between two.
// rounding-inl.h has the same for vectors. A tensor handed to these functions must fit its encoding
// (Encoding::CheckFits).

// Real numbers to codes, by the encoding's own rounding. NaN gets the lowest code.
Tensor Quantize(const Tensor& reals, const Encoding& encoding, ThreadPool* pool = nullptr);

// Codes to float32.
Tensor Dequantize(const Tensor& codes, const Encoding& encoding, ThreadPool* pool = nullptr);

// What a simulation computes: each number becomes the nearest one on the grid.
Tensor Snap(const Tensor& reals, const Encoding& encoding, ThreadPool* pool = nullptr);

// The plain loops that those three answer to, and use for codes of more than 16 bits.
Tensor ReferenceQuantize(const Tensor& reals, const Encoding& encoding);
Tensor ReferenceDequantize(const Tensor& codes, const Encoding& encoding);

// Snap, for a grid whose numbers all lie half a step above those of `encoding`.
Tensor SnapHalfShifted(const Tensor& reals, const Encoding& encoding);

// Each number becomes the next one at or above it, or else at or below it, on a per-tensor grid.
// Nothing if the grid has none for some number.
std::optional<Tensor> SnapTowards(const Tensor& reals, const Encoding& encoding, bool is_up);

// The clamping of a grid without its rounding.
Tensor ClampTo(const Tensor& reals, const Encoding& encoding);

// The share of the numbers that lie over half a step beyond the grid. An end at zero stands for a
// Relu, and does not count.
double ClippedShare(const Tensor& reals, const Encoding& encoding);

// Codes less their zero points, as int64.
Tensor Centred(const Tensor& codes, const Encoding& encoding);

// The real numbers of codes, without float32's rounding.
Tensor DequantizeToDoubles(const Tensor& codes, const Encoding& encoding);

// Each number in steps of its own channel.
std::vector<double> InSteps(const Tensor& reals, const Encoding& encoding);

// For a bias that joins a 64-bit sum. Saturates far enough out that the sum cannot overflow.
std::vector<int64_t> NearestIntegers(const std::vector<double>& steps);

// How an integer kernel's result, computed exactly, is rounded to a code.
enum class Ties : uint8_t { kToEven, kUp };

class Requantizer {
 public:
  // `output` is per tensor.
  Requantizer(const Encoding& output, Ties ties);

  // `steps` is the result in units of the output's scale. It is rounded once, then saturated.
  int64_t operator()(double steps) const {
    const double rounded = ties_ == Ties::kUp ? std::floor(steps + 0.5) : std::nearbyint(steps);
    const double code = rounded + zero_point_;
    return static_cast<int64_t>(code >= lowest_ ? std::min(code, highest_) : lowest_);
  }

  // The codes of `values` times `multiplier`.
  Tensor operator()(const Tensor& values, double multiplier) const;

  DType storage() const { return storage_; }
  Ties ties() const { return ties_; }
  double zero_point() const { return zero_point_; }
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }

 private:
  Ties ties_;
  DType storage_;
  double zero_point_;
  double lowest_;
  double highest_;
};

}  // namespace qconv

#endif  // QCONV_QUANT_ROUNDING_H_
