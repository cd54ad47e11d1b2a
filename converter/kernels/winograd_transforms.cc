#include "converter/kernels/internal/winograd_transforms.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <vector>

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/winograd_transforms.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

using HalfTag = hn::Repartition<int16_t, IntTag>;
using Halves = hn::Vec<HalfTag>;
using SpectrumSums = std::array<TileSums, kSpectrum>;

// The transforms of a patch and of its products, along one axis.

HWY_INLINE std::array<Halves, 4> Spread(Halves a, Halves b, Halves c, Halves d) {
  return {a - c, b + c, c - b, b - d};
}

template <typename V>
HWY_INLINE std::array<V, 2> Gathered(V a, V b, V c, V d) {
  return {a + b + c, b - c - d};
}

template <int kPlane>
HWY_INLINE Halves BytesOf(Halves factors) {
  return kPlane == 0 ? hn::And(factors, hn::Set(HalfTag(), 0xFF)) : hn::ShiftRight<8>(factors);
}

template <int kPlane>
HWY_INLINE void SpreadPatch(const SpectrumBand& band, const int16_t* patch, int16_t* spectrum) {
  const HalfTag d;
  const int64_t channels = band.padded.shape[1];
  const int64_t down = band.padded.strides[2];
  const int64_t padded = band.padded_channels;
  const Halves zero = BytesOf<kPlane>(hn::Set(d, static_cast<int16_t>(band.zero_factor)));
  for (int64_t channel = 0; channel < channels; channel += 2 * kLanes) {
    std::array<std::array<Halves, 4>, 4> rows;
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const int16_t* row = patch + i * down + channel;
      rows[i] =
          Spread(BytesOf<kPlane>(hn::LoadU(d, row)), BytesOf<kPlane>(hn::LoadU(d, row + channels)),
                 BytesOf<kPlane>(hn::LoadU(d, row + 2 * channels)),
                 BytesOf<kPlane>(hn::LoadU(d, row + 3 * channels)));
      rows[i][1] = rows[i][1] - (zero + zero);  // in the other three it cancels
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

// Adds the high plane to the low one, if each channel stays within `largest`.
HWY_INLINE bool Merge(int16_t* low, const int16_t* high, int64_t channels, int64_t largest) {
  constexpr int kLargestLow = 4 * 255;
  const HalfTag d;
  Halves reach = hn::Zero(d);
  for (int64_t i = 0; i < channels; i += 2 * kLanes)
    reach = hn::Max(reach, hn::Abs(hn::LoadU(d, high + i)));
  if (!hn::AllFalse(d, reach > hn::Set(d, static_cast<int16_t>((largest - kLargestLow) >> 8))))
    return false;
  for (int64_t i = 0; i < channels; i += 2 * kLanes) {
    hn::StoreU(hn::LoadU(d, low + i) + hn::ShiftLeft<8>(hn::LoadU(d, high + i)), d, low + i);
  }
  return true;
}

void FillSpectra(const SpectrumBand& band, int64_t begin, int64_t end) {
  const Shape& strides = band.padded.strides;
  for (int64_t square = begin; square < end; ++square) {
    const auto [image, top, left] = band.CornerOf(square);
    const int16_t* patch = reinterpret_cast<const int16_t*>(band.padded.data()) +
                           image * strides[0] + top * strides[2] + left * strides[3];
    SpreadPatch<0>(band, patch, band.SpectrumOf(square, 0));
    band.unmerged[square] = 0;
    if (band.planes == 1) continue;
    SpreadPatch<1>(band, patch, band.SpectrumOf(square, 1));
    for (int64_t i = 0; i < kSpectrum; ++i) {
      const int64_t at = i * band.padded_channels;
      if (!Merge(band.SpectrumOf(square, 0) + at, band.SpectrumOf(square, 1) + at,
                 band.padded.shape[1], band.filters.largest_merged)) {
        band.unmerged[square] |= 1 << i;
      }
    }
  }
}

// The products of one square. Those of narrow codes are gathered within 32 bits.
template <bool kWide>
struct SquareSums {
  const std::array<SpectrumSums, 2>& planes;
  uint16_t unmerged;
  int64_t at;

  HWY_INLINE auto operator[](size_t i) const {
    if constexpr (kWide) {
      const Reals low = LoadReals(&planes[0][i][at]);
      return HWY_UNLIKELY((unmerged >> i) & 1)
                 ? ExactMulAdd(LoadReals(&planes[1][i][at]), Splat(256), low)
                 : low;
    } else {
      return hn::LoadU(IntTag(), &planes[0][i][at]);
    }
  }
};

HWY_INLINE Reals AsReals(Reals reals) { return reals; }
HWY_INLINE Reals AsReals(Ints ints) { return ToReals(ints); }

// Writes those outputs of one square and one panel that lie inside the image.
template <bool kWide>
void FinishSquare(const SpectrumBand& band, const std::array<SpectrumSums, 2>& planes, int64_t row,
                  int64_t square, int64_t first) {
  const PackedWeights& weights = band.filters.weights;
  const VectorRequantizer requantize(band.grid.requantize);
  const Codes& output = band.output;
  const auto [image, top, left] = band.CornerOf(square);
  const int64_t down = output.strides[2];
  const int64_t across = output.strides[3];
  const int64_t corner = image * output.strides[0] + top * down + left * across + first;
  const int64_t height = output.shape[2] - top;
  const int64_t width = output.shape[3] - left;
  const int64_t columns = std::min(kPanelColumns, weights.columns() - first);
  char* codes = output.data();
  const bool wide = output.wide;
  for (int64_t column = 0; column < columns; column += kLanes) {
    const Reals offset = LoadReals(weights.offsets() + first + column);
    const Reals multiplier = LoadReals(weights.multipliers() + first + column);
    const SquareSums<kWide> sums{planes, band.unmerged[square], row * kPanelColumns + column};
    const std::array rows = {Gathered(sums[0], sums[1], sums[2], sums[3]),
                             Gathered(sums[4], sums[5], sums[6], sums[7]),
                             Gathered(sums[8], sums[9], sums[10], sums[11]),
                             Gathered(sums[12], sums[13], sums[14], sums[15])};
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) {
      const int i = k / 2;
      const int j = k % 2;
      if (i >= height || j >= width) continue;
      const Reals fourfold = AsReals(Gathered(rows[0][j], rows[1][j], rows[2][j], rows[3][j])[i]);
      StoreCodes(requantize(ExactMulAdd(fourfold, Splat(0.25), offset) * multiplier), codes,
                 corner + i * down + j * across + column, wide, columns - column);
    }
  }
}

void FillOutput(const SpectrumBand& band, int64_t panel, int64_t tile) {
  const PackedWeights& weights = band.filters.weights;
  const Tiling tiling(band.squares);
  const int64_t top = tiling.Top(tile);
  const int64_t rows = tiling.Height(tile);
  const int64_t steps = weights.steps() / kSpectrum;
  const PanelMultiplier multiply = PanelMultiplierOfThisCpu();
  TileJob job{.step_bytes = weights.PanelWidth(panel) * kLaneBytes};
  const int unmerged = band.UnmergedIn(tiling, tile);
  for (int64_t row = 0; row < rows; ++row) {
    job.rows[row] = reinterpret_cast<const char*>(band.SpectrumOf(top + row, 0));
  }
  HWY_ALIGN std::array<SpectrumSums, 2> sums;
  for (int64_t i = 0; i < kSpectrum; ++i) {
    job.ahead = weights.Ahead(panel, 0, i * steps, tile);
    for (int plane = 0; plane <= ((unmerged >> i) & 1); ++plane) {
      const int64_t begin = (plane * kSpectrum + i) * band.padded_channels * 2;
      const DepthStretch stretch{begin, begin + steps * kLaneBytes};
      job.stretches = {&stretch, 1};
      multiply(job, LaneForm::kPairs, rows, weights.PanelWidth(panel),
               weights.Digits(panel, 0) + i * steps * job.step_bytes, sums[plane][i]);
    }
  }
  const auto finish = band.planes == 2 ? FinishSquare<true> : FinishSquare<false>;
  for (int64_t row = 0; row < rows; ++row)
    finish(band, sums, row, top + row, panel * kPanelColumns);
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(FillSpectra);
HWY_EXPORT(FillOutput);

namespace {

std::array<int64_t, 4> SpreadTaps(int64_t a, int64_t b, int64_t c) {
  return {2 * a, a + b + c, a - b + c, 2 * c};
}

std::array<int64_t, kSpectrum> SpectrumOfFilter(const int64_t* w) {
  const std::array rows = {SpreadTaps(w[0], w[1], w[2]), SpreadTaps(w[3], w[4], w[5]),
                           SpreadTaps(w[6], w[7], w[8])};
  std::array<int64_t, kSpectrum> spectrum{};
  for (size_t j = 0; j < 4; ++j) {
    const std::array<int64_t, 4> column = SpreadTaps(rows[0][j], rows[1][j], rows[2][j]);
    for (size_t i = 0; i < 4; ++i) spectrum[4 * i + j] = column[i];
  }
  return spectrum;
}

}  // namespace

FilterSpectra::FilterSpectra(const Tensor& centred, Factoring factoring, const OutputStage& stage)
    : largest_merged(std::numeric_limits<int16_t>::max()) {
  const int64_t columns = centred.shape()[0];
  const int64_t channels = centred.shape()[1];
  std::vector<uint16_t> codes(columns * channels * kSpectrum);
  for (int64_t column = 0; column < columns; ++column) {
    std::array<int64_t, kSpectrum> magnitudes{};
    for (int64_t filter = column * channels; filter < (column + 1) * channels; ++filter) {
      const auto spectrum = SpectrumOfFilter(&centred.elements<int64_t>()[9 * filter]);
      for (int64_t i = 0; i < kSpectrum; ++i) {
        codes[filter * kSpectrum + i] = spectrum[i] + kWideCentre;
        magnitudes[i] += std::abs(spectrum[i]);
      }
    }
    largest_merged = std::min(
        largest_merged, std::numeric_limits<int32_t>::max() / (std::ranges::max(magnitudes) + 1));
  }
  std::vector<int64_t> rows;
  for (int64_t i = 0; i < kSpectrum; ++i) {
    for (int64_t channel = 0; channel < channels; ++channel)
      rows.push_back(channel * kSpectrum + i);
    factoring.FillLanes(rows);
  }
  // One plane holds these wide codes, and the patches' spectra have no zero point left in them.
  factoring.right_grid = *Encoding::PerTensor({.bits = 16}, 1, kWideCentre);
  factoring.left_zero_factor = 0;
  const WeightView view{reinterpret_cast<const char*>(codes.data()), rows, columns,
                        channels * kSpectrum};
  weights = {view, factoring, stage, AllocateBuffer(PackedWeights::BytesFor(view, factoring))};
}

void SpectrumBand::FillSpectra(int64_t begin, int64_t end) const {
  HWY_DYNAMIC_DISPATCH(FillSpectra)(*this, begin, end);
}

void SpectrumBand::FillOutput(int64_t panel, int64_t tile) const {
  HWY_DYNAMIC_DISPATCH(FillOutput)(*this, panel, tile);
}

}  // namespace qconv
#endif
