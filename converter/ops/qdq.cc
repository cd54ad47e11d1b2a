#include "converter/ops/qdq.h"

#include <cstdint>
#include <vector>

#include "converter/quant/rounding.h"

namespace qconv {
namespace {

DType CodeTypeOf(const Node& node, DType input, const Tensor& zero_point) {
  if (node.Is(kDequantize)) return input;
  if (zero_point.has_value()) return zero_point.dtype();
  return node.Flag("output_dtype") ? static_cast<DType>(node.Int("output_dtype")) : DType::kUInt8;
}

// LPBQ is spelled as a blockwise Q or DQ whose scales are themselves dequantized, per channel.
std::optional<Encoding> LpbqOf(const Graph& graph, const Node& node) {
  const Node* scaler =
      node.Flag("block_size") && node.has_input(1) ? graph.ProducerOf(node.input(1)) : nullptr;
  if (scaler == nullptr || !scaler->Is(kDequantize) || scaler->Flag("block_size") ||
      !node.has_input(0))
    return std::nullopt;
  const auto numbers = [&](ValueId id) {
    const Constant* constant = graph.ConstantBehind(id);
    return constant == nullptr ? Tensor() : constant->Materialize().value_or(Tensor());
  };
  const Tensor integers = numbers(scaler->input(0));
  const Tensor zero_points = numbers(node.input(2));
  const TensorType& input = graph.value(node.input(0)).type;
  const absl::StatusOr<Encoding> channels = GridOfQdq(graph, *scaler);
  if (!channels.ok() || !integers.has_value() || !input.is_static() ||
      node.has_input(2) != zero_points.has_value())
    return std::nullopt;
  const absl::StatusOr<Encoding> plain =
      GridOfQdq(node, input, Dequantize(integers, *channels), zero_points);
  if (!plain.ok() || !plain->type().is_signed || !plain->symmetric() || plain->per_tensor())
    return plain.ok() ? std::optional(*plain) : std::nullopt;
  const std::vector<int64_t> multipliers = Centred(integers, *channels).ToInts();
  const absl::StatusOr<Encoding> lpbq = Encoding::Lpbq(
      plain->type(), plain->granularity(), *input.shape,
      {channels->granularity().axis, channels->scales(), {multipliers.begin(), multipliers.end()}});
  return lpbq.ok() && lpbq->SameGrid(*plain) ? *lpbq : *plain;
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
  if (std::optional<Encoding> lpbq = LpbqOf(graph, node)) return *std::move(lpbq);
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
