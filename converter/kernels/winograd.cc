#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "converter/kernels/internal/padded_input.h"
#include "converter/kernels/internal/winograd_transforms.h"

namespace qconv {
namespace {

struct WinogradKernel {
  FastResult operator()(const FastCall& call) {
    if (!padded || call[0].shape != padded->input_shape()) ABSL_RETURN_IF_ERROR(Plan(call));
    Workspace& workspace = call.workspace;
    const Codes factors = padded->Paint(call[0], factoring, workspace);
    Codes out = Codes::Unfilled(output_shape, StridesInOrder(output_shape, ChannelLast(4)),
                                grid.wide, workspace);

    constexpr int64_t kBandBytes = 420 << 10;  // for the second-level cache
    const int code_bytes = call[0].width();
    const int64_t channels = CeilDiv(filter_shape[1], 2 * kMostLanes) * 2 * kMostLanes;
    const int64_t square_bytes = code_bytes * kSpectrum * channels * 2;
    const int64_t squares = out.shape[0] * CeilDiv(out.shape[2], 2) * CeilDiv(out.shape[3], 2);
    const int64_t height =
        CeilDiv(squares, CeilDiv(squares * square_bytes, kBandBytes) * kTileRows) * kTileRows;
    const Buffer spectra = workspace.Take(height * square_bytes);
    std::vector<uint16_t> unmerged(height);
    SpectrumBand band{factors,
                      factoring.left_zero_factor,
                      filters,
                      grid,
                      out,
                      code_bytes,
                      channels,
                      reinterpret_cast<int16_t*>(spectra.get()),
                      unmerged.data()};
    for (; band.first < squares; band.first += height) {
      band.squares = std::min(height, squares - band.first);
      workspace.ForEachPart(band.squares, square_bytes / 2,
                            [&](int64_t begin, int64_t end) { band.FillSpectra(begin, end); });
      const Tiling tiling(band.squares);
      const int64_t tiles = tiling.count();
      int64_t products = 0;
      for (int64_t tile = 0; tile < tiles; ++tile) {
        products += tiling.Height(tile) *
                    (kSpectrum + std::popcount<unsigned>(band.UnmergedIn(tiling, tile)));
      }
      const int64_t lane_steps =
          products * filters.weights.steps() / kSpectrum * filters.weights.columns();
      workspace.lane_steps += lane_steps;
      workspace.pool().ForEach(filters.weights.panels() * tiles, lane_steps * kLaneBytes,
                               [&](int64_t task) { band.FillOutput(task / tiles, task % tiles); });
    }
    return One(std::move(out));
  }

  absl::Status Plan(const FastCall& call) {
    ABSL_ASSIGN_OR_RETURN(Convolution convolution,
                          ConvolutionOf(call.node, call[0].shape, filter_shape));
    const Shape shape = convolution.OutputShape();
    if (ElementCount(shape) == 0) return Declined();
    for (Window::Axis& axis : convolution.window.axes) axis.output += axis.output % 2;
    ABSL_ASSIGN_OR_RETURN(padded,
                          PaddedInput::For(convolution, call[0].shape, /*joins_taps=*/true));
    output_shape = shape;
    return absl::OkStatus();
  }

  Shape filter_shape;
  Factoring factoring;
  OutputGrid grid;
  FilterSpectra filters;
  // For the last input shape.
  std::optional<PaddedInput> padded;
  Shape output_shape;
};

bool IsPlainThreeByThree(const Node& node, const Shape& filters) {
  const auto all_one = [&](const char* name) {
    return std::ranges::all_of(node.Ints(name), [](int64_t x) { return x == 1; });
  };
  return filters.size() == 4 && filters[2] == 3 && filters[3] == 3 && node.Int("group") == 1 &&
         all_one("strides") && all_one("dilations");
}

// Quads are about as fast without it. With few channels the transforms cost more than they save,
// and so, on a small image, does reading the larger weights.
bool Pays(const TensorType& input, const Shape& filters, const Factoring& factoring) {
  constexpr int64_t kFewestChannels = 16;
  constexpr int64_t kFewestPixels = 49;
  return factoring.form == LaneForm::kPairs &&
         std::min(filters[0], filters[1]) >= kFewestChannels &&
         (!input.is_static() || ElementCount(*input.shape) >= kFewestPixels * filters[1]);
}

}  // namespace

absl::StatusOr<FastKernel> PrepareWinograd(const KernelRequest& request) {
  if (!request.node.Is("Conv") || !request.input(1).constant) return Declined();
  const Shape& filters = request.input(1).constant->shape();
  const Factoring factoring = FactoringFor(request);
  if (!IsPlainThreeByThree(request.node, filters) ||
      !Pays(request.input(0).type, filters, factoring))
    return Declined();
  // Four times the whole sum of bytes by bytes must fit 32 bits.
  constexpr int64_t kMostChannels = std::numeric_limits<int32_t>::max() / (4 * 9 * 255 * 255);
  if (factoring.planes != 1 || filters[1] > kMostChannels) return Declined();
  ABSL_ASSIGN_OR_RETURN(const OutputStage stage, OutputStage::For(request));
  ABSL_ASSIGN_OR_RETURN(const Tensor codes, WeightCodes(request));
  if (!HasModestBiases(stage)) return Declined();
  return FastKernel{
      "winograd convolution",
      WinogradKernel{filters, factoring, OutputGrid(request),
                     FilterSpectra(Centred(codes, request.input_grid(1)), factoring, stage)}};
}

}  // namespace qconv
