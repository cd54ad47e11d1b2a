#include "converter/numerics/window.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace qconv {

int64_t Window::TapAlong(const Axis& axis, int64_t output, int64_t kernel) const {
  if (transposed) {
    const int64_t spread = output + axis.pad_begin - kernel * axis.dilation;
    const bool hits = spread >= 0 && spread % axis.stride == 0 && spread / axis.stride < axis.input;
    return hits ? spread / axis.stride : Window::kPadding;
  }
  const int64_t at = output * axis.stride - axis.pad_begin + kernel * axis.dilation;
  if (at >= axis.input + axis.pad_end) return Window::kBeyondPadding;
  return at >= 0 && at < axis.input ? at : Window::kPadding;
}

Shape Window::OutputShape(int64_t batch, int64_t channels) const {
  Shape shape = Sizes(&Axis::output);
  shape.insert(shape.begin(), {batch, channels});
  return shape;
}

Shape Window::Sizes(int64_t Axis::* member) const {
  Shape sizes;
  sizes.reserve(axes.size() + 2);
  for (const Axis& axis : axes) sizes.push_back(axis.*member);
  return sizes;
}

std::vector<int32_t> Window::Taps() const {
  // The table of the axes so far, which each further axis subdivides.
  std::vector<int32_t> taps = {0};
  int64_t kernels = 1;
  for (const Axis& axis : axes) {
    std::vector<int32_t> finer;
    finer.reserve(taps.size() * axis.output * axis.kernel);
    for (size_t row = 0; row < taps.size(); row += kernels) {
      for (int64_t output = 0; output < axis.output; ++output) {
        for (int64_t coarse = 0; coarse < kernels; ++coarse) {
          const int64_t outer = taps[row + coarse];
          for (int64_t kernel = 0; kernel < axis.kernel; ++kernel) {
            const int64_t inner = TapAlong(axis, output, kernel);
            const int64_t lowest = std::min(outer, inner);
            finer.push_back(static_cast<int32_t>(lowest < 0 ? lowest : outer * axis.input + inner));
          }
        }
      }
    }
    taps = std::move(finer);
    kernels *= axis.kernel;
  }
  return taps;
}

}  // namespace qconv
