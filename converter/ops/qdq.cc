#include "converter/ops/qdq.h"

#include <cstdint>
#include <vector>

namespace qconv {
namespace {

DType CodeTypeOf(const Node& node, DType input, const Tensor& zero_point) {
  if (node.Is(kDequantize)) return input;
  if (zero_point.has_value()) return zero_point.dtype();
  return node.Flag("output_dtype") ? static_cast<DType>(node.Int("output_dtype")) : DType::kUInt8;
}

}  // namespace

absl::StatusOr<Encoding> GridOfQdq(const Node& node, const TensorType& input, const Tensor& scale,
                                   const Tensor& zero_point) {
  const DType codes = CodeTypeOf(node, input.dtype, zero_point);
  if (!IsInteger(codes) || BitsOf(codes) > 32) {
    return Unsupported("codes of type ", NameOf(codes), " are not supported");
  }
  Granularity granularity;
  if (scale.size() != 1) {
    if (!input.shape) {
      return Unsupported("it has a scale for each channel of a tensor of unknown shape");
    }
    ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(node.Int("axis"), input.shape->size()));
    granularity = node.Flag("block_size") ? Granularity::Blocked(axis, node.Int("block_size"))
                                          : Granularity::PerAxis(axis);
  }
  const std::vector<double> scales = scale.ToDoubles();
  absl::StatusOr<Encoding> grid = Encoding::Make(
      CodeType::Of(codes), granularity, {scales.begin(), scales.end()},
      zero_point.has_value() ? zero_point.ToInts() : std::vector<int64_t>(scales.size()));
  if (!grid.ok()) return ModelFault(grid.status().message(), "; quantize the model again");
  if (input.shape) ABSL_RETURN_IF_ERROR(grid->CheckFits(*input.shape));
  return grid;
}

absl::StatusOr<Encoding> GridOfQdq(const Graph& graph, const Node& node) {
  const Constant* scale = graph.ConstantBehind(node.input(1));
  const Constant* zero_point = graph.ConstantBehind(node.input(2));
  if (scale == nullptr || (node.has_input(2) && zero_point == nullptr)) {
    return Unsupported("its scale or zero point is computed at run time");
  }
  const ValueId real = node.Is(kQuantize) ? node.input(0) : node.output();
  if (scale->dtype() != DType::kFloat32 || graph.value(real).type.dtype != DType::kFloat32) {
    return Unsupported("it does not work in float32");
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor scales, scale->Materialize());
  ABSL_ASSIGN_OR_RETURN(const Tensor zero_points,
                        zero_point ? zero_point->Materialize() : Tensor());
  return GridOfQdq(node, graph.value(node.input(0)).type, scales, zero_points);
}

}  // namespace qconv
