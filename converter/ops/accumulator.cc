#include "converter/ops/accumulator.h"

#include <cstddef>

namespace qconv {

UnsignedCodes::UnsignedCodes(const Tensor& any_codes, const Encoding& encoding)
    : zero_point(static_cast<uint16_t>(encoding.zero_point() - encoding.type().min())) {
  std::vector<int64_t> numbers = any_codes.ToInts();
  const int64_t lowest = encoding.type().min();
  for (int64_t& code : numbers) code -= lowest;
  codes = Tensor::FromInts(DType::kUInt16, any_codes.shape(), numbers);
}

absl::StatusOr<Tensor> CentredWeights(const KernelRequest& request) {
  const Value& weight = request.input(1);
  if (!weight.constant) return Unsupported("its weight is not a constant");
  const Encoding& grid = *weight.encoding();
  const int rank = weight.type.rank();
  if (!grid.per_tensor() &&
      (rank < 2 ||
       grid.granularity() != Granularity::PerAxis(request.def.channel_axis(request.node, rank)))) {
    return Unsupported("its weight's scales do not lie along the output channels");
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor codes, weight.constant->Codes(grid).Materialize());
  return Centred(codes, grid);
}

std::vector<float> SumScales(const Encoding& input, const Encoding& weight, int64_t channels) {
  std::vector<float> scales(channels);
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i] = input.scale() * weight.scale(i % weight.scales().size());
  }
  return scales;
}

absl::StatusOr<OutputStage> OutputStage::For(const KernelRequest& request, int64_t channels) {
  OutputStage stage(Requantizer(request.output_grid(), request.ties));
  const std::vector<float> scales =
      SumScales(*request.input(0).encoding(), *request.input(1).encoding(), channels);
  for (const double scale : scales) {
    stage.multipliers_.push_back(scale / request.output_grid().scale());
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
  const std::vector<double> centred = Centred(codes, *bias.encoding()).ToDoubles();
  // A bias on another scale than the sum's is honoured, as ONNX defines.
  std::vector<double> steps(channels);
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] =
        centred[i] * bias.encoding()->scale(i % bias.encoding()->scales().size()) / scales[i];
  }
  stage.biases_ = NearestIntegers(steps);
  return stage;
}

}  // namespace qconv
