#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "converter/kernels/internal/padded_input.h"

namespace qconv {
namespace {

// Channels are last. So if a filter reads all of them, its taps along the last axis are one run.
bool JoinsTaps(const Node& node) {
  const std::vector<int64_t> dilations = node.Ints("dilations");
  return node.Int("group") == 1 && (dilations.empty() || dilations.back() == 1);
}

// The offsets in one filter, in the order in which a patch holds its terms.
std::vector<int64_t> FilterRows(const Node& node, const Shape& filters,
                                const Factoring& factoring) {
  const int64_t kernel = ElementCount(filters, 2, filters.size());
  const int64_t taps_in_run = JoinsTaps(node) ? filters.back() : 1;
  std::vector<int64_t> rows;
  for (int64_t tap = 0; tap < kernel; ++tap) {
    const int64_t position = node.Is("ConvTranspose") ? kernel - 1 - tap : tap;
    for (int64_t channel = 0; channel < filters[1]; ++channel) {
      rows.push_back(channel * kernel + position);
    }
    if ((tap + 1) % taps_in_run == 0) factoring.FillLanes(rows);
  }
  return rows;
}

struct ConvolutionKernel {
  FastResult operator()(const FastCall& call) {
    if (!padded || call[0].shape != padded->input_shape()) ABSL_RETURN_IF_ERROR(Plan(call));
    const Codes factors = padded->Paint(call[0], factoring, call.workspace);
    Codes out = Codes::Unfilled(output_shape, output_strides, grid.wide, call.workspace);
    std::vector<Product> products;
    products.reserve(groups.size());
    for (int64_t group = 0; group < std::ssize(groups); ++group) {
      products.push_back({group * filters[1], &groups[group], group * groups[group].columns()});
    }
    Gemm{factoring, factors.data(), padded->patches(), grid, out.data(), filters[0]}.Run(
        products, call.workspace);
    return One(std::move(out));
  }

  absl::Status Plan(const FastCall& call) {
    ABSL_ASSIGN_OR_RETURN(const Convolution convolution,
                          ConvolutionOf(call.node, call[0].shape, filters));
    if (ElementCount(convolution.OutputShape()) == 0) return Declined();
    ABSL_ASSIGN_OR_RETURN(padded,
                          PaddedInput::For(convolution, call[0].shape, JoinsTaps(call.node)));
    output_shape = convolution.OutputShape();
    output_strides = StridesInOrder(output_shape, ChannelLast(output_shape.size()));
    return absl::OkStatus();
  }

  Shape filters;
  Factoring factoring;
  OutputGrid grid;
  std::vector<PackedWeights> groups;
  // For the last input shape.
  std::optional<PaddedInput> padded;
  Shape output_shape;
  Shape output_strides;
};

}  // namespace

absl::StatusOr<FastKernel> PrepareConvolution(const KernelRequest& request) {
  const Node& node = request.node;
  if (!node.Is("Conv") && !node.Is("ConvTranspose")) return Declined();
  ABSL_ASSIGN_OR_RETURN(const OutputStage stage, OutputStage::For(request));
  ABSL_ASSIGN_OR_RETURN(Tensor filters, WeightCodes(request));
  if (!filters.has_value() || filters.size() == 0 || !HasModestBiases(stage)) return Declined();
  ABSL_ASSIGN_OR_RETURN(filters, FiltersOf(node, filters));
  const Codes codes = Codes::Of(filters, request.input_grid(1).type());
  ConvolutionKernel kernel{codes.shape, FactoringFor(request), OutputGrid(request)};
  const std::vector<int64_t> rows = FilterRows(node, codes.shape, kernel.factoring);
  if (std::ssize(rows) > kMostTerms) return Declined();

  const int64_t columns = codes.shape[0] / node.Int("group");
  for (int64_t first = 0; first < codes.shape[0]; first += columns) {
    const WeightView view{codes.data() + first * codes.strides[0] * codes.width(), rows, columns,
                          codes.strides[0], first};
    kernel.groups.emplace_back(view, kernel.factoring, stage,
                               AllocateBuffer(PackedWeights::BytesFor(view, kernel.factoring)));
  }
  return FastKernel{"convolution", std::move(kernel)};
}

}  // namespace qconv
