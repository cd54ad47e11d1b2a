#ifndef QCONV_OPS_LINEAR_GEOMETRY_H_
#define QCONV_OPS_LINEAR_GEOMETRY_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/node.h"
#include "converter/numerics/convolution.h"
#include "converter/numerics/matrix.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// What the attributes and shapes of a Conv, ConvTranspose, Gemm or MatMul mean.

// The weight as [filter][channel of its group][kernel...], which is Conv's own layout.
absl::StatusOr<Tensor> FiltersOf(const Node& node, const Tensor& weight);

// One group's filters, as the right operand of a product.
template <typename T>
Matrix<T> GroupMatrix(const Tensor& filters, int64_t groups, int64_t group) {
  const int64_t count = filters.shape()[0] / groups;
  const int64_t depth = ElementCount(filters.shape(), 1, filters.rank());
  return Matrix<T>{filters.elements<T>().data() + group * count * depth, count, depth}.Transposed();
}

absl::StatusOr<Convolution> ConvolutionOf(const Node& node, const Shape& input,
                                          const Shape& filters);

// A batch of plain matrix products.
struct Products {
  int64_t rows;
  int64_t depth;
  int64_t columns;
  bool transpose_a;
  bool transpose_b;
  std::vector<int64_t> a_indices;  // which matrix of each operand each product takes
  std::vector<int64_t> b_indices;
  Shape output;

  template <typename T>
  Matrix<T> A(const Tensor& a, size_t product) const {
    return Slice<T>(a, a_indices[product], rows, depth, transpose_a);
  }

  template <typename T>
  Matrix<T> B(const Tensor& b, size_t product) const {
    return Slice<T>(b, b_indices[product], depth, columns, transpose_b);
  }

  template <typename T>
  static Matrix<T> Slice(const Tensor& tensor, int64_t index, int64_t height, int64_t width,
                         bool transposed) {
    const T* start = tensor.elements<T>().data() + index * height * width;
    return transposed ? Matrix<T>{start, width, height}.Transposed()
                      : Matrix<T>{start, height, width};
  }
};

absl::StatusOr<Products> ProductsOf(const Node& node, const Shape& a_shape, const Shape& b_shape);

}  // namespace qconv

#endif  // QCONV_OPS_LINEAR_GEOMETRY_H_
