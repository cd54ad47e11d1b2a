// A 3 by 3 Conv of 8-bit codes by Winograd's F(2x2, 3x3): 16 products for four outputs, instead of
// 36. The filters are doubled along each axis, so all stays in integers, and the sums are exactly
// four times the plain ones. It pays where a CPU multiplies pairs and no quads.

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "converter/fast/internal/canvas.h"
#include "converter/kernels/matrix.h"

#ifndef QCONV_FAST_WINOGRAD_BAND_
#define QCONV_FAST_WINOGRAD_BAND_
namespace qconv {
constexpr int64_t kSpectrum = 16;  // the numbers that a patch of 4 by 4 becomes

// Some squares of 2 by 2 outputs, and the spectra of their patches as [square][kSpectrum][channel].
struct WinogradBand {
  // The image, row and column of its first output.
  std::array<int64_t, 3> CornerOf(int64_t square) const {
    const int64_t across = CeilDiv(output.shape[3], 2);
    const int64_t down = CeilDiv(output.shape[2], 2);
    const int64_t line = (first + square) / across;
    return {line / down, line % down * 2, (first + square) % across * 2};
  }
  int16_t* SpectrumOf(int64_t square) const {
    return spectra + square * kSpectrum * padded_channels;
  }

  const Codes& canvas;
  const Codes& output;
  int16_t* spectra;
  int64_t padded_channels;
  int64_t first = 0;
  int64_t squares = 0;
};
}  // namespace qconv
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/fast/winograd.cc"
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/fast/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

using Halves = hn::Vec<hn::Repartition<int16_t, IntTag>>;

HWY_INLINE std::array<Halves, 4> Spread(Halves a, Halves b, Halves c, Halves d) {
  return {hn::Sub(a, c), hn::Add(b, c), hn::Sub(c, b), hn::Sub(b, d)};
}

HWY_INLINE std::array<Ints, 2> Gathered(Ints a, Ints b, Ints c, Ints d) {
  return {hn::Add(hn::Add(a, b), c), hn::Sub(hn::Sub(b, c), d)};
}

void SpreadPatches(const WinogradBand& band, int zero_point, int64_t begin, int64_t end) {
  const hn::Repartition<int16_t, IntTag> d;
  const Shape& strides = band.canvas.strides;
  const int64_t channels = band.canvas.shape[1];
  const int64_t down = strides[2];
  for (int64_t square = begin; square < end; ++square) {
    const auto [image, top, left] = band.CornerOf(square);
    const int16_t* patch = reinterpret_cast<const int16_t*>(band.canvas.data()) +
                           image * strides[0] + top * down + left * channels;
    int16_t* spectrum = band.SpectrumOf(square);
    const int64_t padded = band.padded_channels;
    for (int64_t channel = 0; channel < channels; channel += 2 * kLanes) {
      std::array<std::array<Halves, 4>, 4> rows;
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) {
        const int16_t* row = patch + i * down + channel;
        rows[i] = Spread(hn::LoadU(d, row), hn::LoadU(d, row + channels),
                         hn::LoadU(d, row + 2 * channels), hn::LoadU(d, row + 3 * channels));
        // In every other difference the zero point cancels.
        rows[i][1] = hn::Sub(rows[i][1], hn::Set(d, static_cast<int16_t>(2 * zero_point)));
      }
#pragma GCC unroll 4
      for (int j = 0; j < 4; ++j) {
        const std::array<Halves, 4> column = Spread(rows[0][j], rows[1][j], rows[2][j], rows[3][j]);
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i)
          hn::StoreU(column[i], d, spectrum + (4 * i + j) * padded + channel);
      }
    }
  }
}

// Writes those outputs of one square and one panel that lie inside the image.
HWY_INLINE void FinishSquare(const WinogradBand& band, const PackedWeights& weights,
                             const OutputGrid& grid, const std::array<TileSums, kSpectrum>& sums,
                             int64_t row, int64_t square, int64_t first) {
  const IntTag d;
  const VectorRequantizer requantize(grid.requantize);
  const Codes& output = band.output;
  const auto [image, top, left] = band.CornerOf(square);
  const int64_t down = output.strides[2];
  const int64_t across = output.strides[3];
  const int64_t corner = image * output.strides[0] + top * down + left * across + first;
  const int64_t height = output.shape[2] - top;
  const int64_t width = output.shape[3] - left;
  const int64_t columns = std::min(kPanelColumns, weights.columns() - first);
  char* codes = output.data();
  const bool wide = grid.wide;
  for (int64_t column = 0; column < columns; column += kLanes) {
    const Reals offset = LoadReals(weights.offsets() + first + column);
    const Reals multiplier = LoadReals(weights.multipliers() + first + column);
    const int64_t at = row * kPanelColumns + column;
    std::array<std::array<Ints, 2>, 4> rows;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      rows[i] = Gathered(hn::LoadU(d, &sums[4 * i][at]), hn::LoadU(d, &sums[4 * i + 1][at]),
                         hn::LoadU(d, &sums[4 * i + 2][at]), hn::LoadU(d, &sums[4 * i + 3][at]));
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) {
      const int i = k / 2;
      const int j = k % 2;
      if (i >= height || j >= width) continue;
      const Reals fourfold = ToReals(Gathered(rows[0][j], rows[1][j], rows[2][j], rows[3][j])[i]);
      StoreCodes(requantize(ExactMulAdd(fourfold, Splat(0.25), offset) * multiplier), codes,
                 corner + i * down + j * across + column, wide, columns - column);
    }
  }
}

void MultiplySpectra(const WinogradBand& band, const PackedWeights& weights, const OutputGrid& grid,
                     int64_t panel, int64_t tile) {
  const int64_t rows = std::min(kTileRows, band.squares - tile * kTileRows);
  const int64_t steps = weights.steps() / kSpectrum;
  const PanelMultiplier multiply = PanelMultiplierOfThisCpu();
  TileJob job{.step_bytes = weights.PanelWidth(panel) * kLaneBytes};
  for (int64_t row = 0; row < rows; ++row) {
    job.rows[row] = reinterpret_cast<const char*>(band.SpectrumOf(tile * kTileRows + row));
  }
  HWY_ALIGN std::array<TileSums, kSpectrum> sums;
  for (int64_t i = 0; i < kSpectrum; ++i) {
    const int64_t begin = i * band.padded_channels * 2;
    const Stretch stretch{begin, begin + steps * kLaneBytes};
    job.stretches = {&stretch, 1};
    job.ahead = weights.Ahead(panel, 0, i * steps, tile);
    multiply(job, LaneForm::kPairs, rows, weights.PanelWidth(panel),
             weights.Digits(panel, 0) + i * steps * job.step_bytes, sums[i]);
  }
  for (int64_t row = 0; row < rows; ++row) {
    FinishSquare(band, weights, grid, sums, row, tile * kTileRows + row, panel * kPanelColumns);
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(SpreadPatches);
HWY_EXPORT(MultiplySpectra);

namespace {

std::array<int64_t, 4> SpreadTaps(int64_t a, int64_t b, int64_t c) {
  return {2 * a, a + b + c, a - b + c, 2 * c};
}

PackedWeights PackSpectra(const Tensor& centred, Factoring factoring, const OutputStage& stage) {
  const std::span<const int64_t> taps = centred.elements<int64_t>();
  const int64_t channels = centred.shape()[1];
  std::vector<uint16_t> codes(taps.size() / 9 * kSpectrum);
  for (size_t filter = 0; filter < taps.size() / 9; ++filter) {
    const int64_t* w = &taps[9 * filter];
    const std::array rows = {SpreadTaps(w[0], w[1], w[2]), SpreadTaps(w[3], w[4], w[5]),
                             SpreadTaps(w[6], w[7], w[8])};
    for (size_t j = 0; j < 4; ++j) {
      const std::array<int64_t, 4> column = SpreadTaps(rows[0][j], rows[1][j], rows[2][j]);
      for (size_t i = 0; i < 4; ++i)
        codes[filter * kSpectrum + 4 * i + j] = column[i] + kWideCentre;
    }
  }
  std::vector<int64_t> rows;
  for (int64_t i = 0; i < kSpectrum; ++i) {
    for (int64_t channel = 0; channel < channels; ++channel)
      rows.push_back(channel * kSpectrum + i);
    factoring.FillLanes(rows);
  }
  factoring.right_grid = *Encoding::PerTensor({.bits = 16}, 1, kWideCentre);
  factoring.left_zero_factor = 0;
  const WeightView view{reinterpret_cast<const char*>(codes.data()), rows, centred.shape()[0],
                        channels * kSpectrum};
  return {view, factoring, stage, AllocateBuffer(PackedWeights::BytesFor(view, factoring))};
}

struct WinogradKernel {
  FastResult operator()(const FastCall& call) {
    if (!canvas || call[0].shape != canvas->input_shape()) ABSL_RETURN_IF_ERROR(Plan(call));
    Workspace& workspace = call.workspace;
    const Codes factors = canvas->Paint(call[0], factoring, workspace);
    Codes out = Codes::Unfilled(output_shape, StridesInOrder(output_shape, ChannelLast(4)),
                                grid.wide, workspace);

    constexpr int64_t kBandBytes = 320 << 10;  // for the second-level cache
    const int64_t padded = CeilDiv(filters[1], 2 * kMostLanes) * 2 * kMostLanes;
    const int64_t square_bytes = kSpectrum * padded * 2;
    const int64_t squares = out.shape[0] * CeilDiv(out.shape[2], 2) * CeilDiv(out.shape[3], 2);
    const int64_t height =
        CeilDiv(squares, CeilDiv(squares * square_bytes, kBandBytes) * kTileRows) * kTileRows;
    const Buffer spectra = workspace.Take(height * square_bytes);
    WinogradBand band{factors, out, reinterpret_cast<int16_t*>(spectra.get()), padded};
    for (; band.first < squares; band.first += height) {
      band.squares = std::min(height, squares - band.first);
      workspace.ForEachPart(band.squares, square_bytes / 2, [&](int64_t begin, int64_t end) {
        HWY_DYNAMIC_DISPATCH(SpreadPatches)(band, static_cast<int>(factoring.left_zero_factor),
                                            begin, end);
      });
      const int64_t tiles = CeilDiv(band.squares, kTileRows);
      const int64_t lane_steps = band.squares * weights.steps() * weights.columns();
      workspace.lane_steps += lane_steps;
      workspace.pool().ForEach(
          weights.panels() * tiles, lane_steps * kLaneBytes, [&](int64_t task) {
            HWY_DYNAMIC_DISPATCH(MultiplySpectra)(band, weights, grid, task / tiles, task % tiles);
          });
    }
    return One(std::move(out));
  }

  absl::Status Plan(const FastCall& call) {
    ABSL_ASSIGN_OR_RETURN(Convolution convolution,
                          ConvolutionOf(call.node, call[0].shape, filters));
    if (ElementCount(convolution.OutputShape()) == 0) return Declined();
    const Shape shape = convolution.OutputShape();
    for (Window::Axis& axis : convolution.window.axes) axis.output += axis.output % 2;
    ABSL_ASSIGN_OR_RETURN(canvas, Canvas::For(convolution, call[0].shape, /*joins_taps=*/true));
    output_shape = shape;
    return absl::OkStatus();
  }

  Shape filters;
  Factoring factoring;
  OutputGrid grid;
  PackedWeights weights;
  // For the last input shape.
  std::optional<Canvas> canvas;
  Shape output_shape;
};

// With few channels the transforms cost more than they save. So, on a small image, does reading
// the larger weights.
bool Pays(const KernelRequest& request, const Shape& filters) {
  constexpr int64_t kFewestChannels = 16;
  constexpr int64_t kFewestPixels = 49;
  const TensorType& input = request.input(0).type;
  return std::min(filters[0], filters[1]) >= kFewestChannels &&
         (!input.is_static() || ElementCount(*input.shape) >= kFewestPixels * filters[1]);
}

}  // namespace

absl::StatusOr<FastKernel> PrepareWinograd(const KernelRequest& request) {
  const Node& node = request.node;
  if (!node.Is("Conv") || node.Int("group") != 1 || !request.input(1).constant) return Declined();
  const Shape& filters = request.input(1).constant->shape();
  const auto all_one = [&](const char* name) {
    return std::ranges::all_of(node.Ints(name), [](int64_t x) { return x == 1; });
  };
  if (filters.size() != 4 || filters[2] != 3 || filters[3] != 3 || !all_one("strides") ||
      !all_one("dilations") || !Pays(request, filters)) {
    return Declined();
  }
  const Factoring factoring = FactoringFor(request);
  // Four times the whole sum must fit 32 bits.
  if (factoring.form != LaneForm::kPairs || factoring.planes != 1 ||
      Codes::AreWide(request.input_grid()) || filters[1] * 9 * 4 > 2 * factoring.safe_steps) {
    return Declined();
  }
  ABSL_ASSIGN_OR_RETURN(const OutputStage stage, OutputStage::For(request));
  ABSL_ASSIGN_OR_RETURN(const Tensor codes, WeightCodes(request));
  if (!HasModestBiases(stage)) return Declined();
  return FastKernel{
      "winograd convolution",
      WinogradKernel{filters, factoring, OutputGrid(request),
                     PackSpectra(Centred(codes, request.input_grid(1)), factoring, stage)}};
}

}  // namespace qconv
#endif
