#include "converter/ops/accumulator.h"

#include <algorithm>
#include <cstddef>

namespace qconv {
namespace {

// 1 if the weight's shape does not tell. It then has one scale.
int64_t ChannelCount(const KernelRequest& request) {
  const TensorType& weight = request.input(1).type;
  if (weight.rank() < 2) return 1;
  const int64_t along = (*weight.shape)[request.def.channel_axis(request.node, weight.rank())];
  const int64_t groups = request.node.Is("ConvTranspose") ? request.node.Int("group") : 1;
  return std::max<int64_t>(along * groups, 1);
}

}  // namespace

absl::StatusOr<Tensor> WeightCodes(const KernelRequest& request) {
  const Value& weight = request.input(1);
  if (!weight.constant) return Tensor();
  const Encoding& grid = request.input_grid(1);
  const int rank = weight.type.rank();
  if (!grid.per_tensor() &&
      (rank < 2 ||
       grid.granularity() != Granularity::PerAxis(request.def.channel_axis(request.node, rank)))) {
    return Unsupported("its weight's scales do not lie along the output channels");
  }
  const Constant numbers =
      request.multiplied_weight ? weight.SimulatedConstant() : *weight.constant;
  return numbers.Codes(grid).Materialize();
}

std::vector<float> SumScales(const Encoding& input, const Encoding& weight, int64_t channels) {
  std::vector<float> scales(channels);
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i] = input.scale() * weight.scale(i % weight.scales().size());
  }
  return scales;
}

absl::StatusOr<OutputStage> OutputStage::For(const KernelRequest& request) {
  const bool is_gemm = request.node.Is("Gemm");
  const double alpha = is_gemm ? request.node.Float("alpha") : 1;
  const double beta = is_gemm ? request.node.Float("beta") : 1;
  const int64_t channels = ChannelCount(request);
  const std::vector<float> scales =
      SumScales(request.input_grid(0), request.input_grid(1), channels);
  OutputStage stage;
  for (const double scale : scales) {
    if (!std::isnormal(alpha * scale)) return Unsupported("its sum has no usable scale");
    stage.multipliers_.push_back(alpha * scale / request.output_grid().scale());
  }
  stage.biases_.resize(channels);
  if (!request.node.has_input(2)) return stage;

  const Value& bias = request.input(2);
  if (!bias.constant || bias.encoding() == nullptr) {
    return Unsupported("its bias is not a quantized constant");
  }
  if (bias.constant->size() != channels ||
      (bias.type.rank() > 0 && bias.type.shape->back() != channels) ||
      !(bias.encoding()->per_tensor() || bias.encoding()->per_axis())) {
    return Unsupported("its bias does not have one number for each channel");
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor codes, bias.constant->Codes(*bias.encoding()).Materialize());
  std::vector<double> steps = Centred(codes, *bias.encoding()).ToDoubles();
  // A bias on another scale than the sum's is honoured, as ONNX defines.
  for (size_t i = 0; i < steps.size(); ++i) {
    const double scale = bias.encoding()->scale(i % bias.encoding()->scales().size());
    steps[i] = steps[i] * beta * scale / (alpha * scales[i]);
  }
  stage.biases_ = NearestIntegers(steps);
  return stage;
}

}  // namespace qconv
