#ifndef QCONV_OPS_ROWS_H_
#define QCONV_OPS_ROWS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "converter/base/status.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// A tensor's numbers, regrouped so that each row holds the elements that differ only along `axes`.
class Rows {
 public:
  // The axes are normalised.
  Rows(const Tensor& tensor, const std::vector<int64_t>& axes);

  int64_t count() const { return count_; }
  std::span<double> operator[](int64_t row) {
    return std::span<double>(numbers_).subspan(row * length_, length_);
  }

  // The rows, as they are now, back in the tensor's layout and type.
  Tensor Restored() const;
  // The shape of one number for each row.
  Shape ReducedShape(bool keep_axes) const { return keep_axes ? kept_shape_ : dropped_shape_; }

 private:
  DType dtype_;
  std::vector<int64_t> permutation_;
  Shape permuted_shape_;
  Shape kept_shape_;
  Shape dropped_shape_;
  int64_t count_;
  int64_t length_;
  std::vector<double> numbers_;
};

// The tensor after `transform` has changed each of its rows along `axis` in place.
absl::StatusOr<Tensor> AlongAxis(const Tensor& tensor, int64_t axis,
                                 absl::FunctionRef<void(std::span<double>)> transform);

double Sum(std::span<const double> row);
double Mean(std::span<const double> row);
double SumOfSquares(std::span<const double> row);
double SumOfSizes(std::span<const double> row);
double Largest(std::span<const double> row);

}  // namespace qconv

#endif  // QCONV_OPS_ROWS_H_
