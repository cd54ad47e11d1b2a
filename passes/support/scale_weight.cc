#include "passes/support/scale_weight.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "converter/quant/stretches.h"

namespace qconv {
namespace {

absl::StatusOr<Encoding> ScaledGrid(const Encoding& grid, const std::vector<double>& gains,
                                    int axis) {
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  for (size_t i = 0; i < std::max(gains.size(), grid.scales().size()); ++i) {
    const double gain = gains[i % gains.size()];
    const auto scale = static_cast<float>(grid.scale(i) * std::abs(gain));
    // A channel with no gain is all zeros, on any scale.
    scales.push_back(std::isnormal(scale) ? scale : grid.scale(i));
    zero_points.push_back(gain < 0 ? grid.type().min() + grid.type().max() - grid.zero_point(i)
                                   : grid.zero_point(i));
  }
  return Encoding::Make(grid.type(), Granularity::PerAxis(axis), std::move(scales),
                        std::move(zero_points));
}

}  // namespace

absl::Status ScaleWeight(Edit& edit, ValueId id, const std::vector<double>& gains, int axis) {
  const Value& weight = edit.value(id);
  const auto scale = [gains, axis](const Tensor& numbers) {
    const Tensor floats = numbers.Cast(DType::kFloat32);
    Tensor scaled = Tensor::Unfilled(DType::kFloat32, numbers.shape());
    const Granularity channels = gains.size() == 1 ? Granularity{} : Granularity::PerAxis(axis);
    ForEachElement(numbers.shape(), channels, [&](int64_t i, int64_t channel) {
      scaled.mutable_elements<float>()[i] =
          static_cast<float>(floats.elements<float>()[i] * gains[channel]);
    });
    return scaled;
  };
  QuantState state = weight.quant;
  if (weight.encoding()) {
    ABSL_ASSIGN_OR_RETURN(const Encoding grid, ScaledGrid(*weight.encoding(), gains, axis));
    state.form = Quantized{grid, Origin::kDerived, "the given scales times the folded gains"};
  }
  edit.SetConstant(id,
                   weight.SimulatedConstant().Map(DType::kFloat32, weight.constant->shape(), scale),
                   std::move(state));
  return absl::OkStatus();
}

}  // namespace qconv
