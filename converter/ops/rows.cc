#include "converter/ops/rows.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "absl/algorithm/container.h"

namespace qconv {

Rows::Rows(const Tensor& tensor, const std::vector<int64_t>& axes)
    : dtype_(tensor.dtype()), kept_shape_(tensor.shape()) {
  for (int64_t axis = 0; axis < std::ssize(kept_shape_); ++axis) {
    if (absl::c_linear_search(axes, axis)) {
      kept_shape_[axis] = 1;
    } else {
      permutation_.push_back(axis);
      dropped_shape_.push_back(kept_shape_[axis]);
    }
  }
  permutation_.insert(permutation_.end(), axes.begin(), axes.end());
  const Tensor permuted = tensor.Transposed(permutation_);
  permuted_shape_ = permuted.shape();
  count_ = ElementCount(dropped_shape_);
  length_ = ElementCount(permuted_shape_, dropped_shape_.size(), permuted_shape_.size());
  numbers_ = permuted.ToDoubles();
}

Tensor Rows::Restored() const {
  std::vector<int64_t> inverse(permutation_.size());
  for (int64_t i = 0; i < std::ssize(permutation_); ++i) inverse[permutation_[i]] = i;
  return Tensor::FromDoubles(dtype_, permuted_shape_, numbers_).Transposed(inverse);
}

absl::StatusOr<Tensor> AlongAxis(const Tensor& tensor, int64_t axis,
                                 absl::FunctionRef<void(std::span<double>)> transform) {
  ABSL_ASSIGN_OR_RETURN(axis, NormalizeAxis(axis, tensor.rank()));
  Rows rows(tensor, {axis});
  for (int64_t i = 0; i < rows.count(); ++i) transform(rows[i]);
  return rows.Restored();
}

double Sum(std::span<const double> row) { return std::accumulate(row.begin(), row.end(), 0.0); }

double Mean(std::span<const double> row) { return Sum(row) / static_cast<double>(row.size()); }

double SumOfSquares(std::span<const double> row) {
  return std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
}

double SumOfSizes(std::span<const double> row) {
  return std::accumulate(row.begin(), row.end(), 0.0,
                         [](double sum, double x) { return sum + std::abs(x); });
}

double Largest(std::span<const double> row) {
  return row.empty() ? -std::numeric_limits<double>::infinity() : std::ranges::max(row);
}

}  // namespace qconv
