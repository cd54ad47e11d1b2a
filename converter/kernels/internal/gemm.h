#ifndef QCONV_KERNELS_INTERNAL_GEMM_H_
#define QCONV_KERNELS_INTERNAL_GEMM_H_

#include <cstdint>
#include <span>
#include <vector>

#include "converter/kernels/internal/tile.h"

namespace qconv {

// Writes the left factors of `count` codes.
void CopyAsFactors(const Codes& from, int64_t first, int64_t count, LaneForm form, char* to);
// The same for a whole tensor, in its own layout.
Codes AsFactors(const Codes& codes, LaneForm form, Workspace& workspace);

// Where the rows of a left operand lie, in elements. A convolution's patches are such rows, so they
// are never gathered.
struct RowLayout {
  // Rows come in lines, within which they are evenly spaced.
  std::vector<int64_t> line_starts;
  int64_t line_length = 0;
  int64_t row_step = 0;
  // A row is made of runs of equal length, which start this far after it.
  std::vector<int64_t> runs = {0};

  int64_t count() const { return std::ssize(line_starts) * line_length; }
};

struct Product {
  int64_t input_offset;
  const PackedWeights* weights;
  int64_t output_offset;
};

// Exact matrix products of one size, requantized.
struct Gemm {
  const Factoring& factoring;
  const char* factors;
  const RowLayout& rows;
  const OutputGrid& grid;
  char* output;
  int64_t output_stride;

  void Run(std::span<const Product> products, Workspace& workspace) const;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_GEMM_H_
