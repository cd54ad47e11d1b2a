#include "converter/ops/window_attributes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qconv {
namespace {

// An attribute with `count` numbers, which all default to `fallback`.
absl::StatusOr<std::vector<int64_t>> ListOf(const Node& node, std::string_view name, size_t count,
                                            int64_t fallback) {
  constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
  std::vector<int64_t> list = node.Ints(name);
  if (list.empty()) list.assign(count, fallback);
  if (list.size() == count &&
      std::ranges::all_of(list, [](int64_t x) { return x >= 0 && x < kLargest; })) {
    return list;
  }
  return ModelFault("its attribute ", name, " needs ", count, " numbers, none negative");
}

void ShareOut(int64_t total, const std::string& auto_pad, Window::Axis& axis) {
  const int64_t half = total >> 1;  // rounds down, also where an output_shape makes it negative
  axis.pad_begin = auto_pad == "SAME_UPPER" ? half : total - half;
  axis.pad_end = total - axis.pad_begin;
}

void SizeForward(const std::string& auto_pad, bool ceil_mode, Window::Axis& axis) {
  if (auto_pad.starts_with("SAME")) {
    axis.output = CeilDiv(axis.input, axis.stride);
    ShareOut(std::max<int64_t>((axis.output - 1) * axis.stride + axis.extent() - axis.input, 0),
             auto_pad, axis);
    return;
  }
  const int64_t room = axis.input + axis.pad_begin + axis.pad_end - axis.extent();
  axis.output = (room + (ceil_mode ? axis.stride - 1 : 0) + axis.stride) / axis.stride;
  // No window starts in the padding at the end.
  if (ceil_mode && (axis.output - 1) * axis.stride >= axis.input + axis.pad_begin) --axis.output;
}

void SizeTransposed(const std::string& auto_pad, int64_t output_padding,
                    std::optional<int64_t> wanted, Window::Axis& axis) {
  const int64_t full = (axis.input - 1) * axis.stride + axis.extent() + output_padding;
  if (!wanted && auto_pad.starts_with("SAME")) wanted = axis.input * axis.stride;
  if (wanted) ShareOut(std::max<int64_t>(full - *wanted, 0), auto_pad, axis);
  axis.output = wanted.value_or(full - axis.pad_begin - axis.pad_end);
}

}  // namespace

absl::StatusOr<Window> WindowOf(const Node& node, const Shape& input, const Shape& kernel) {
  const size_t count = kernel.size();
  if (input.size() != count + 2 || ElementCount(kernel) < 1) {
    return ModelFault("a kernel of ", ToString(kernel), " does not fit an input of ",
                      ToString(input));
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> strides, ListOf(node, "strides", count, 1));
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> dilations, ListOf(node, "dilations", count, 1));
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> pads, ListOf(node, "pads", 2 * count, 0));
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> output_padding,
                        ListOf(node, "output_padding", count, 0));
  const std::vector<int64_t> wanted = node.Ints("output_shape");
  const std::string auto_pad = node.Text("auto_pad");

  Window window{.transposed = node.Is("ConvTranspose")};
  for (size_t i = 0; i < count; ++i) {
    Window::Axis& axis = window.axes.emplace_back(Window::Axis{.input = input[i + 2],
                                                               .kernel = kernel[i],
                                                               .stride = strides[i],
                                                               .dilation = dilations[i],
                                                               .pad_begin = pads[i],
                                                               .pad_end = pads[count + i]});
    if (!window.transposed) {
      SizeForward(auto_pad, node.Flag("ceil_mode"), axis);
    } else {
      const std::optional<int64_t> size =
          wanted.size() < count ? std::nullopt
                                : std::optional<int64_t>(wanted[wanted.size() - count + i]);
      SizeTransposed(auto_pad, output_padding[i], size, axis);
    }
  }
  Shape table = window.Sizes(&Window::Axis::output);
  table.insert(table.end(), kernel.begin(), kernel.end());
  ABSL_RETURN_IF_ERROR(CheckShape(table));
  if (window.Count(&Window::Axis::input) > std::numeric_limits<int32_t>::max()) {
    return Unsupported("a channel of ", ToString(input), " is too large");
  }
  return window;
}

}  // namespace qconv
