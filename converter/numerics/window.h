#ifndef QCONV_NUMERICS_WINDOW_H_
#define QCONV_NUMERICS_WINDOW_H_

#include <cstdint>
#include <vector>

#include "converter/tensor/shape.h"

namespace qconv {

// A window that slides over any number of spatial axes. Convolutions and pools, in float and in
// integers, all read their input through its table of taps.
struct Window {
  struct Axis {
    int64_t input = 1;
    int64_t output = 1;
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t pad_begin = 0;
    int64_t pad_end = 0;

    int64_t extent() const { return (kernel - 1) * dilation + 1; }
  };

  // Taps that read no input.
  static constexpr int32_t kPadding = -1;
  static constexpr int32_t kBeyondPadding = -2;

  std::vector<Axis> axes;
  bool transposed = false;  // the window slides over the output, as in ConvTranspose

  // One member of each axis: Sizes(&Axis::output).
  Shape Sizes(int64_t Axis::* member) const;
  int64_t Count(int64_t Axis::* member) const { return ElementCount(Sizes(member)); }
  Shape OutputShape(int64_t batch, int64_t channels) const;

  // The position that is read along one axis.
  int64_t TapAlong(const Axis& axis, int64_t output, int64_t kernel) const;

  // [output position][kernel position]: the offset that is read in one channel of the input.
  std::vector<int32_t> Taps() const;
};

}  // namespace qconv

#endif  // QCONV_NUMERICS_WINDOW_H_
