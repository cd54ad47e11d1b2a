#include "converter/kernels/convolution.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "converter/kernels/float_gemm.h"
#include "converter/kernels/integer_gemm.h"
#include "converter/ops/accumulator.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/window_attributes.h"

namespace qconv {
namespace {

// The weight as [filter][channel of its group][kernel...], which is Conv's own layout.
absl::StatusOr<Tensor> FiltersOf(const Node& node, const Tensor& weight) {
  const int64_t groups = node.Int("group");
  if (weight.rank() < 3 || weight.shape()[0] % groups != 0) {
    return ModelFault("a weight of ", ToString(weight.shape()), " does not make ", groups,
                      " groups");
  }
  if (node.Is("Conv")) return weight;
  Shape shape = weight.shape();
  const int64_t channels = shape[0] / groups;
  const Tensor swapped =
      weight.Reshaped({groups, channels, shape[1], ElementCount(shape, 2, shape.size())})
          .Transposed({0, 2, 1, 3});
  shape[0] = groups * shape[1];
  shape[1] = channels;
  return swapped.Reshaped(shape);
}

absl::StatusOr<Convolution> ConvolutionOf(const Node& node, const Shape& input,
                                          const Shape& filters) {
  ABSL_ASSIGN_OR_RETURN(Window window, WindowOf(node, input, {filters.begin() + 2, filters.end()}));
  const int64_t groups = node.Int("group");
  if (input[1] != groups * filters[1]) {
    return ModelFault("its input has ", input[1], " channels, but its weight takes ",
                      groups * filters[1]);
  }
  Convolution convolution{std::move(window), input[0], groups, filters[1], filters[0] / groups};
  ABSL_RETURN_IF_ERROR(CheckShape(convolution.OutputShape()));
  return convolution;
}

// One group's filters, as the right operand of a product.
template <typename T>
Matrix<T> GroupMatrix(const Tensor& filters, int64_t groups, int64_t group) {
  const int64_t count = filters.shape()[0] / groups;
  const int64_t depth = ElementCount(filters.shape(), 1, filters.rank());
  return Matrix<T>{filters.elements<T>().data() + group * count * depth, count, depth}.Transposed();
}

absl::StatusOr<Tensors> EvalConv(const OpCall& call) {
  if (call[0].dtype() == DType::kFloat64) return Unsupported("float64 is not supported");
  ABSL_ASSIGN_OR_RETURN(const Tensor filters, FiltersOf(call.node, call[1].Cast(DType::kFloat32)));
  ABSL_ASSIGN_OR_RETURN(const Convolution convolution,
                        ConvolutionOf(call.node, call[0].shape(), filters.shape()));
  const std::vector<double> bias =
      call.has(2) ? call[2].ToDoubles() : std::vector<double>(filters.shape()[0]);
  if (std::ssize(bias) != filters.shape()[0]) {
    return ModelFault("it needs one bias for each filter");
  }

  const Tensor input = call[0].Cast(DType::kFloat32);
  std::vector<double> result(ElementCount(convolution.OutputShape()));
  convolution.Run(
      input.elements<float>(), 0.0F,
      [&](Matrix<float> patches, int64_t group) {
        return FloatGemm(patches, GroupMatrix<float>(filters, convolution.groups, group),
                         call.pool);
      },
      [&](int64_t offset, int64_t filter, double sum) { result[offset] = sum + bias[filter]; });
  return Tensors{Tensor::FromDoubles(call[0].dtype(), convolution.OutputShape(), result)};
}

absl::StatusOr<IntegerKernel> PrepareConv(const KernelRequest& request) {
  ABSL_ASSIGN_OR_RETURN(const Tensor weight, CentredWeights(request));
  ABSL_ASSIGN_OR_RETURN(const Tensor filters, FiltersOf(request.node, weight));
  ABSL_ASSIGN_OR_RETURN(OutputStage finish, OutputStage::For(request, filters.shape()[0]));
  const int64_t groups = request.node.Int("group");
  std::vector<PackedWeights> packed;
  packed.reserve(groups);
  for (int64_t group = 0; group < groups; ++group) {
    packed.emplace_back(GroupMatrix<int64_t>(filters, groups, group));
  }

  return [packed = std::move(packed), finish = std::move(finish), shape = filters.shape(),
          grid = *request.input(0).encoding()](const OpCall& call) -> absl::StatusOr<Tensors> {
    ABSL_ASSIGN_OR_RETURN(const Convolution convolution,
                          ConvolutionOf(call.node, call[0].shape(), shape));
    const UnsignedCodes input(call[0], grid);
    std::vector<int64_t> result(ElementCount(convolution.OutputShape()));
    convolution.Run(
        input.codes.elements<uint16_t>(), input.zero_point,
        [&](Matrix<uint16_t> patches, int64_t group) {
          return IntegerGemm(patches, input.zero_point, packed[group], call.pool);
        },
        [&](int64_t offset, int64_t filter, int64_t sum) { result[offset] = finish(filter, sum); });
    return Tensors{Tensor::FromInts(finish.storage(), convolution.OutputShape(), result)};
  };
}

OpDef ConvOp(std::string op, int channel_axis) {
  return {.op = std::move(op),
          .eval = EvalConv,
          .roles = {Role::kData, Role::kWeight, Role::kBias},
          .channel_axis = [channel_axis](const Node&, int) { return channel_axis; },
          .prepare = PrepareConv};
}

}  // namespace

std::vector<OpDef> ConvolutionOps() { return {ConvOp("Conv", 0), ConvOp("ConvTranspose", 1)}; }

}  // namespace qconv
