#include "converter/kernels/internal/padded_input.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

namespace qconv {
namespace {

int64_t MarginOf(const Window& window, const Window::Axis& axis) {
  return window.transposed ? axis.extent() - 1 - axis.pad_begin : axis.pad_begin;
}

void FillWithZero(const Factoring& factoring, int64_t count, char* to) {
  if (factoring.form == LaneForm::kQuads) {
    std::memset(to, static_cast<int>(factoring.left_zero_factor), count);
    return;
  }
  // Doubling what is filled uses the C library's widest stores.
  const auto zero = static_cast<int16_t>(factoring.left_zero_factor);
  std::fill_n(reinterpret_cast<int16_t*>(to), std::min<int64_t>(count, 8), zero);
  for (int64_t filled = 8; filled < count; filled *= 2) {
    std::memcpy(to + 2 * filled, to, 2 * std::min(filled, count - filled));
  }
}

}  // namespace

absl::StatusOr<PaddedInput> PaddedInput::For(const Convolution& convolution, const Shape& input,
                                             bool joins_taps) {
  const Window& window = convolution.window;
  PaddedInput padded;
  padded.input_shape_ = padded.shape_ = input;
  for (size_t i = 0; i < window.axes.size(); ++i) {
    const Window::Axis& axis = window.axes[i];
    const int64_t margin = MarginOf(window, axis);
    const int64_t filled = (axis.input - 1) * (window.transposed ? axis.stride : 1) + 1;
    const int64_t read = (axis.output - 1) * (window.transposed ? 1 : axis.stride) + axis.extent();
    padded.shape_[i + 2] =
        std::max(filled + std::max<int64_t>(margin, 0), read + std::max<int64_t>(-margin, 0));
  }
  if (!CheckShape(padded.shape_).ok()) return Declined();
  padded.input_strides_ = StridesInOrder(input, ChannelLast(input.size()));
  padded.strides_ = StridesInOrder(padded.shape_, ChannelLast(input.size()));

  Shape pixel_steps = {padded.strides_[0]};
  Shape patch_steps = pixel_steps;
  Shape tap_steps;
  int64_t first_pixel = 0;
  int64_t first_patch = 0;
  for (size_t i = 0; i < window.axes.size(); ++i) {
    const Window::Axis& axis = window.axes[i];
    const int64_t stride = padded.strides_[i + 2];
    const int64_t margin = MarginOf(window, axis);
    (margin > 0 ? first_pixel : first_patch) += std::abs(margin) * stride;
    pixel_steps.push_back(window.transposed ? stride * axis.stride : stride);
    patch_steps.push_back(window.transposed ? stride : stride * axis.stride);
    tap_steps.push_back(stride * axis.dilation);
  }

  Shape lines = window.Sizes(&Window::Axis::output);
  lines.insert(lines.begin(), convolution.batch);
  padded.patches_.line_length = std::exchange(lines.back(), 1);
  padded.patches_.row_step = patch_steps.back();
  padded.patches_.line_starts = StridedOffsets(lines, patch_steps, first_patch);
  Shape runs = window.Sizes(&Window::Axis::kernel);
  if (joins_taps) runs.back() = 1;
  padded.patches_.runs = StridedOffsets(runs, tap_steps);

  const int64_t line_length = padded.shape_.back() * input[1];
  padded.margin_ = first_pixel % line_length;
  padded.pixel_step_ = pixel_steps.back();
  padded.source_lines_.assign(ElementCount(padded.shape_) / line_length, kBlank);
  lines = window.Sizes(&Window::Axis::input);
  lines.insert(lines.begin(), convolution.batch);
  lines.back() = 1;
  const std::vector<int64_t> starts = StridedOffsets(lines, pixel_steps, first_pixel);
  for (int64_t i = 0; i < std::ssize(starts); ++i) {
    padded.source_lines_[starts[i] / line_length] = i * input.back() * input[1];
  }
  return padded;
}

Codes PaddedInput::Paint(const Codes& input, const Factoring& factoring,
                         Workspace& workspace) const {
  const Codes in = input.WithStrides(input_strides_, workspace);
  if (shape_ == input_shape_) return AsFactors(in, factoring.form, workspace);
  Codes padded = Codes::Unfilled(shape_, strides_, factoring.form == LaneForm::kPairs, workspace);
  const int64_t channels = shape_[1];
  const int64_t length = shape_.back() * channels;
  const int64_t used = input_shape_.back() * channels;
  const int width = padded.width();
  const auto paint_line = [&](int64_t source, char* to) {
    if (source != kBlank && pixel_step_ == channels) {
      FillWithZero(factoring, margin_, to);
      CopyAsFactors(in, source, used, factoring.form, to + margin_ * width);
      FillWithZero(factoring, length - margin_ - used, to + (margin_ + used) * width);
      return;
    }
    FillWithZero(factoring, length, to);
    for (int64_t pixel = 0; source != kBlank && pixel < input_shape_.back(); ++pixel) {
      CopyAsFactors(in, source + pixel * channels, channels, factoring.form,
                    to + (margin_ + pixel * pixel_step_) * width);
    }
  };
  workspace.ForEachPart(std::ssize(source_lines_), length, [&](int64_t begin, int64_t end) {
    for (int64_t line = begin; line < end; ++line) {
      paint_line(source_lines_[line], padded.data() + line * length * width);
    }
  });
  return padded;
}

}  // namespace qconv
