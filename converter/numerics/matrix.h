#ifndef QCONV_NUMERICS_MATRIX_H_
#define QCONV_NUMERICS_MATRIX_H_

#include <cstdint>
#include <vector>

namespace qconv {

// A view of numbers that someone else owns.
template <typename T>
struct Matrix {
  const T* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride = columns;
  int64_t column_stride = 1;

  T operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
  Matrix Transposed() const { return {data, columns, rows, column_stride, row_stride}; }
};

// The plain loop that every fast product answers to: a times b, summed in order as `Sum`, in
// row-major order.
template <typename Sum, typename T>
std::vector<Sum> ReferenceGemm(Matrix<T> a, Matrix<T> b) {
  std::vector<Sum> product(a.rows * b.columns);
  for (int64_t row = 0; row < a.rows; ++row) {
    for (int64_t column = 0; column < b.columns; ++column) {
      Sum sum = 0;
      for (int64_t k = 0; k < a.columns; ++k) {
        sum += static_cast<Sum>(a(row, k)) * static_cast<Sum>(b(k, column));
      }
      product[row * b.columns + column] = sum;
    }
  }
  return product;
}

}  // namespace qconv

#endif  // QCONV_NUMERICS_MATRIX_H_
