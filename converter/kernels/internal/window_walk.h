#ifndef QCONV_KERNELS_INTERNAL_WINDOW_WALK_H_
#define QCONV_KERNELS_INTERNAL_WINDOW_WALK_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "converter/kernels/codes.h"
#include "converter/numerics/window.h"

namespace qconv {

// Output positions, side by side, for which the same taps fall on the padding.
struct WindowSpan {
  std::span<const char* const> taps;  // the first channel of each, for the first position
  int64_t inside;                     // the taps that read the input
  int64_t within_padding;             // those, and the taps that read the declared padding
  int64_t positions;
  int64_t step;  // in elements, from the taps of one position to those of the next
  int64_t channels;
  bool wide;
  char* output;
};

// Slides a window over each channel by itself. Channels are last, and the input is not copied: a
// tap on the padding reads a spare line.
class WindowWalk {
 public:
  WindowWalk(const Window& window, const Shape& input, int64_t padding_code, bool wide);

  const Shape& input_shape() const { return input_shape_; }

  // `compute` fills the output of each span.
  Codes Run(const Codes& input, bool wide_output, Workspace& workspace,
            absl::FunctionRef<void(const WindowSpan&)> compute) const;

 private:
  struct Stretch {
    int64_t first;
    int64_t positions;
    std::vector<int64_t> columns;  // the taps of its first position
  };

  Shape input_shape_;
  Shape input_strides_;
  Shape output_shape_;
  Shape output_strides_;
  Window::Axis last_;
  int64_t lines_ = 0;          // in one image of the output
  std::vector<int32_t> rows_;  // [line][tap along the other axes]: the line of the input
  std::vector<Stretch> stretches_;
  Tensor padding_;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_WINDOW_WALK_H_
