#ifndef QCONV_KERNELS_INTERNAL_PADDED_INPUT_H_
#define QCONV_KERNELS_INTERNAL_PADDED_INPUT_H_

#include <cstdint>
#include <vector>

#include "converter/kernels/internal/gemm.h"
#include "converter/ops/linear_geometry.h"

namespace qconv {

// A convolution's input as factors, channel-last and padded with real zero, so that every patch
// lies inside. For a ConvTranspose it is also spread out by the stride, which leaves a Conv with
// mirrored filters.
class PaddedInput {
 public:
  // With `joins_taps`, the taps along the last axis are one run of a patch.
  static absl::StatusOr<PaddedInput> For(const Convolution& convolution, const Shape& input,
                                         bool joins_taps);

  const Shape& input_shape() const { return input_shape_; }
  const RowLayout& patches() const { return patches_; }

  Codes Paint(const Codes& input, const Factoring& factoring, Workspace& workspace) const;

 private:
  static constexpr int64_t kBlank = -1;

  Shape input_shape_;
  Shape input_strides_;
  Shape shape_;
  Shape strides_;
  RowLayout patches_;
  // A line holds the last two axes in memory. Offsets count elements.
  std::vector<int64_t> source_lines_;  // for each line: where it starts in the input, or kBlank
  int64_t margin_ = 0;                 // in a line, before the first pixel
  int64_t pixel_step_ = 0;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_PADDED_INPUT_H_
