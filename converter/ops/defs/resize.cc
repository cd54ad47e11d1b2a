#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/ops/axes.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/interpolation.h"

namespace qconv {
namespace {

constexpr std::string_view kCrop = "tf_crop_and_resize";

std::string MappingOf(const Node& node) { return node.Text("coordinate_transformation_mode"); }

// How one axis is resized. Coordinates are float32, as in the runtimes, since a nearest pixel
// depends on their last bit.
struct AxisResize {
  int64_t axis;
  int64_t input;
  int64_t output;
  float scale;
  float crop_start = 0;
  float crop_end = 1;

  bool IsCroppedAway(const std::string& mode, int64_t index) const {
    const float source = Source(mode, index);
    return mode == kCrop && (source < 0 || source > static_cast<float>(input - 1));
  }

  float Source(const std::string& mode, int64_t index) const {
    const auto at = static_cast<float>(index);
    const auto in = static_cast<float>(input);
    const auto out = static_cast<float>(output);
    if (mode == kCrop) {
      const float span = (crop_end - crop_start) * (in - 1);
      return crop_start * (in - 1) + (output == 1 ? span / 2 : at * span / (out - 1));
    }
    if (mode == "asymmetric") return at / scale;
    if (mode == "align_corners") return output == 1 ? 0 : at * (in - 1) / (out - 1);
    if (mode == "pytorch_half_pixel" && output == 1) return 0;
    const float centring = mode == "half_pixel_symmetric" ? in / 2 * (1 - out / (scale * in)) : 0;
    return centring + (at + 0.5F) / scale - 0.5F;
  }
};

absl::StatusOr<std::vector<AxisResize>> PlanResize(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> axes,
                        AxesOrAll(call.node.Ints("axes"), call[0].rank()));
  const std::vector<int64_t> sizes = call.Ints(3);
  std::vector<double> scales = call.has(2) ? call[2].ToDoubles() : std::vector<double>();
  if (sizes.size() + scales.size() != axes.size() || (!sizes.empty() && !scales.empty())) {
    return ModelFault("it needs either a scale or a size for each axis");
  }
  for (size_t i = 0; i < sizes.size(); ++i) {
    scales.push_back(static_cast<double>(sizes[i]) / static_cast<double>(call[0].shape()[axes[i]]));
  }
  const std::string policy = sizes.empty() ? "stretch" : call.node.Text("keep_aspect_ratio_policy");
  if (policy != "stretch") {
    scales.assign(scales.size(),
                  policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales));
  }
  const bool crops = MappingOf(call.node) == kCrop;
  const std::vector<double> region =
      crops && call.has(1) ? call[1].ToDoubles() : std::vector<double>();
  if (crops && (region.size() != 2 * axes.size() ||
                !std::ranges::all_of(region, [](double x) { return std::abs(x) < 0x1p20; }))) {
    return ModelFault("it needs a start and an end of its region for each axis");
  }
  std::vector<AxisResize> plan;
  Shape shape = call[0].shape();
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t input = shape[axes[i]];
    if (input == 0 || !Interval{0x1p-31, 0x1p31}.Contains(scales[i])) {
      return ModelFault("it cannot scale an axis of ", input, " by ", scales[i]);
    }
    const double exact = scales[i] * static_cast<double>(input);
    const auto output =
        static_cast<int64_t>(sizes.empty() ? static_cast<float>(exact) : std::round(exact));
    shape[axes[i]] = output;
    ABSL_RETURN_IF_ERROR(CheckShape(shape));
    if (scales[i] == 1 && !crops) continue;
    plan.push_back({axes[i], input, output, static_cast<float>(scales[i]),
                    static_cast<float>(crops ? region[i] : 0),
                    static_cast<float>(crops ? region[axes.size() + i] : 1)});
  }
  return plan;
}

double Nearest(const std::string& rounding, double source) {
  if (rounding == "floor") return std::floor(source);
  if (rounding == "ceil") return std::ceil(source);
  return rounding == "round_prefer_ceil" ? std::floor(source + 0.5) : std::ceil(source - 0.5);
}

std::vector<Tap> TapsOf(const Node& node, const AxisResize& axis, int64_t index) {
  const double source = axis.Source(MappingOf(node), index);
  const auto inside = [&](double at) {
    return std::clamp<int64_t>(static_cast<int64_t>(at), 0, axis.input - 1);
  };
  const std::string mode = node.Text("mode");
  if (mode == "nearest") return {{inside(Nearest(node.Text("nearest_mode"), source)), 1}};
  // Antialiasing widens the kernel as much as the axis shrinks.
  const double shrink = node.Flag("antialias") ? std::min(axis.scale, 1.0F) : 1;
  const auto reach = static_cast<int64_t>(std::ceil((mode == "cubic" ? 2 : 1) / shrink));
  std::vector<Tap> taps;
  double total = 0;
  for (int64_t i = 1 - reach; i <= reach; ++i) {
    const double at = std::floor(source) + static_cast<double>(i);
    if (node.Flag("exclude_outside") && static_cast<double>(inside(at)) != at) continue;
    const double distance = (at - source) * shrink;
    const double weight = mode == "cubic" ? CubicWeight(node.Float("cubic_coeff_a"), distance)
                                          : LinearWeight(distance);
    taps.push_back({inside(at), weight});
    total += weight;
  }
  for (Tap& tap : taps) tap.weight /= total;
  return taps;
}

Tensor Picked(const OpCall& call, const std::vector<AxisResize>& plan) {
  Tables tables = WholeOf(call[0].shape());
  for (const AxisResize& axis : plan) {
    tables[axis.axis].resize(axis.output);
    for (int64_t index = 0; index < axis.output; ++index) {
      tables[axis.axis][index] = TapsOf(call.node, axis, index)[0].position;
    }
  }
  return Select(call[0], tables);
}

Tensor Blended(const OpCall& call, const std::vector<AxisResize>& plan) {
  Shape shape = call[0].shape();
  std::vector<double> numbers = call[0].ToDoubles();
  for (const AxisResize& axis : plan) {
    const int64_t outer = ElementCount(shape, 0, axis.axis);
    const int64_t inner = ElementCount(shape, axis.axis + 1, shape.size());
    std::vector<double> resized(outer * axis.output * inner);
    for (int64_t index = 0; index < axis.output; ++index) {
      for (const Tap tap : TapsOf(call.node, axis, index)) {
        for (int64_t block = 0; block < outer; ++block) {
          const double* from = numbers.data() + (block * axis.input + tap.position) * inner;
          double* to = resized.data() + (block * axis.output + index) * inner;
          for (int64_t i = 0; i < inner; ++i) to[i] += tap.weight * from[i];
        }
      }
    }
    shape[axis.axis] = axis.output;
    numbers = std::move(resized);
  }
  return Tensor::FromDoubles(call[0].dtype(), shape, numbers);
}

absl::StatusOr<Tensors> EvalResize(const OpCall& call) {
  if (!IsFloat(call[0].dtype()) && call.node.Text("mode") != "nearest") {
    return Unsupported("blending integers is not supported, as ONNX defines no rounding for it");
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<AxisResize> plan, PlanResize(call));
  const Tensor resized =
      call.node.Text("mode") == "nearest" ? Picked(call, plan) : Blended(call, plan);
  if (MappingOf(call.node) != kCrop) return Tensors{resized};
  Tables tables = WholeOf(resized.shape());
  for (const AxisResize& axis : plan) {
    for (int64_t& index : tables[axis.axis]) {
      if (axis.IsCroppedAway(MappingOf(call.node), index)) index = -1;
    }
  }
  const Tensor beyond = Tensor::FloatScalar(call.node.Float("extrapolation_value"));
  return Tensors{Select(resized, tables, &beyond)};
}

absl::StatusOr<AxisMaps> MapsOfResize(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<AxisResize> plan, PlanResize(call));
  AxisMaps maps;
  for (const AxisResize& axis : plan) {
    AxisMap& map = maps.emplace_back(AxisMap{axis.axis});
    for (int64_t index = 0; index < axis.output; ++index) {
      const bool is_beyond = axis.IsCroppedAway(MappingOf(call.node), index);
      if (is_beyond && call.node.Float("extrapolation_value") != 0)
        return Unsupported("it fills what lies beyond its input with another number than 0");
      map.taps.push_back(is_beyond ? std::vector<Tap>() : TapsOf(call.node, axis, index));
    }
  }
  return maps;
}

Flow FlowOfResize(const Node& node) {
  if (MappingOf(node) == kCrop) return Flow::kComputes;
  if (node.Text("mode") == "nearest") return Flow::kSelects;
  return node.Text("mode") == "linear" ? Flow::kBlends : Flow::kSums;
}

}  // namespace

std::vector<OpDef> ResizeOps() {
  return {{.op = "Resize",
           .eval = EvalResize,
           .roles = {Role::kData, Role::kParameter},
           .flow_of_node = FlowOfResize,
           .axis_maps = MapsOfResize}};
}

}  // namespace qconv
