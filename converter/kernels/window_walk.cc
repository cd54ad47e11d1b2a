#include "converter/kernels/internal/window_walk.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace qconv {

WindowWalk::WindowWalk(const Window& window, const Shape& input, int64_t padding_code, bool wide)
    : input_shape_(input),
      input_strides_(StridesInOrder(input, ChannelLast(input.size()))),
      output_shape_(window.OutputShape(input[0], input[1])),
      last_(window.axes.back()) {
  output_strides_ = StridesInOrder(output_shape_, ChannelLast(input.size()));
  const Window others{{window.axes.begin(), window.axes.end() - 1}};
  lines_ = others.Count(&Window::Axis::output);
  rows_ = others.Taps();
  const auto kind = [](int64_t tap) { return std::min<int64_t>(tap, 0); };
  for (int64_t position = 0; position < last_.output; ++position) {
    std::vector<int64_t> columns(last_.kernel);
    for (int64_t k = 0; k < last_.kernel; ++k) columns[k] = window.TapAlong(last_, position, k);
    if (stretches_.empty() ||
        !std::ranges::equal(columns, stretches_.back().columns, {}, kind, kind)) {
      stretches_.push_back({position, 0, std::move(columns)});
    }
    ++stretches_.back().positions;
  }
  padding_ = Tensor::FromInts(Codes::StorageOf(wide), {}, {padding_code})
                 .Strided({((last_.output - 1) * last_.stride + 1) * input[1]}, {0});
}

Codes WindowWalk::Run(const Codes& input, bool wide_output, Workspace& workspace,
                      absl::FunctionRef<void(const WindowSpan&)> compute) const {
  const Codes in = input.WithStrides(input_strides_, workspace);
  Codes out = Codes::Unfilled(output_shape_, output_strides_, wide_output, workspace);
  const int64_t channels = input_shape_[1];
  const int64_t height = std::ssize(rows_) / lines_;
  const auto walk_line = [&](int64_t line, std::span<const char*> taps) {
    const char* image = in.data() + line / lines_ * input_strides_[0] * in.width();
    for (const Stretch& stretch : stretches_) {
      WindowSpan span{taps,
                      0,
                      0,
                      stretch.positions,
                      last_.stride * channels,
                      channels,
                      in.wide,
                      out.data() + (line * last_.output + stretch.first) * channels * out.width()};
      auto tap = taps.begin();
      for (const int64_t row : std::span(rows_).subspan(line % lines_ * height, height)) {
        for (const int64_t column : stretch.columns) {
          const int64_t lowest = std::min(row, column);
          *tap++ = lowest < 0 ? padding_.buffer().get()
                              : image + (row * last_.input + column) * channels * in.width();
          span.inside += lowest >= 0 ? 1 : 0;
          span.within_padding += lowest >= Window::kPadding ? 1 : 0;
        }
      }
      compute(span);
    }
  };
  workspace.ForEachPart(input_shape_[0] * lines_, last_.output * channels * 4,
                        [&](int64_t begin, int64_t end) {
                          absl::InlinedVector<const char*, 64> taps(height * last_.kernel);
                          for (int64_t line = begin; line < end; ++line)
                            walk_line(line, {taps.data(), taps.size()});
                        });
  return out;
}

}  // namespace qconv
