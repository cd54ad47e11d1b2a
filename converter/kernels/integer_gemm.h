#ifndef QCONV_KERNELS_INTEGER_GEMM_H_
#define QCONV_KERNELS_INTEGER_GEMM_H_

#include <cstdint>
#include <vector>

#include "converter/kernels/matrix.h"
#include "converter/kernels/thread_pool.h"

namespace qconv {

// Exact integer matrix products. CPUs multiply unsigned by signed bytes fast, so both operands are
// cut into planes of bytes, whose 32-bit products are joined in 64 bits.

// A right operand with its zero points removed, laid out for the vector kernel.
class PackedWeights {
 public:
  static constexpr int64_t kPanelColumns = 32;
  static constexpr int64_t kQuad = 4;  // the terms that one lane sums in one instruction

  explicit PackedWeights(Matrix<int64_t> centred);

  int64_t columns() const { return std::ssize(column_sums_); }
  int64_t quads() const { return quads_; }
  int64_t column_sum(int64_t column) const { return column_sums_[column]; }

  // Plane p holds digit p of each weight in balanced base 256, as [panel][quad][column][4].
  // int8 weights need one plane.
  const std::vector<std::vector<int8_t>>& planes() const { return planes_; }

 private:
  int64_t quads_;
  std::vector<int64_t> column_sums_;
  std::vector<std::vector<int8_t>> planes_;
};

// ReferenceGemm<int64_t>(a, b, a_zero), on every CPU and for any number of threads.
std::vector<int64_t> IntegerGemm(Matrix<uint16_t> a, int64_t a_zero, const PackedWeights& b,
                                 ThreadPool& pool);

}  // namespace qconv

#endif  // QCONV_KERNELS_INTEGER_GEMM_H_
