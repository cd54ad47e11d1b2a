#ifndef QCONV_KERNELS_INTERNAL_WINOGRAD_TRANSFORMS_H_
#define QCONV_KERNELS_INTERNAL_WINOGRAD_TRANSFORMS_H_

#include <array>
#include <cstdint>
#include <functional>
#include <numeric>

#include "converter/kernels/internal/tile.h"

namespace qconv {

// Winograd's F(2x2, 3x3): a patch of 4 by 4 becomes a spectrum of 16 numbers, and so does a filter.
// Their 16 products give a square of 2 by 2 outputs, which would take 36. The filters are doubled
// along each axis, so all stays in integers, and the sums are exactly four times the plain ones.
//
// The spectrum of wide codes may pass 16 bits, so their low and their high bytes get one each.
// Where its numbers turn out small enough, as most do, the two are merged and multiplied once.

inline constexpr int64_t kSpectrum = 16;

struct FilterSpectra {
  // `centred` holds the filters' codes less their zero points.
  FilterSpectra(const Tensor& centred, Factoring factoring, const OutputStage& stage);

  PackedWeights weights;
  // The largest merged number whose sum over the channels is sure to fit 32 bits.
  int64_t largest_merged = 0;
};

// Some squares of outputs, and the spectra of their patches.
struct SpectrumBand {
  // The image, row and column of a square's first output.
  std::array<int64_t, 3> CornerOf(int64_t square) const {
    const int64_t across = CeilDiv(output.shape[3], 2);
    const int64_t down = CeilDiv(output.shape[2], 2);
    const int64_t line = (first + square) / across;
    return {line / down, line % down * 2, (first + square) % across * 2};
  }
  // As [kSpectrum][padded_channels].
  int16_t* SpectrumOf(int64_t square, int plane) const {
    return spectra + (square * planes + plane) * kSpectrum * padded_channels;
  }

  int UnmergedIn(const Tiling& tiling, int64_t tile) const {
    const uint16_t* top = unmerged + tiling.Top(tile);
    return std::accumulate(top, top + tiling.Height(tile), 0, std::bit_or<>());
  }

  // Both fill what they are named after, for some squares or for one tile of them.
  void FillSpectra(int64_t begin, int64_t end) const;
  void FillOutput(int64_t panel, int64_t tile) const;

  const Codes& padded;
  int64_t zero_factor;
  const FilterSpectra& filters;
  const OutputGrid& grid;
  const Codes& output;
  int planes;
  int64_t padded_channels;
  int16_t* spectra;
  uint16_t*
      unmerged;  // by square: a bit for each number of the spectrum that is still in two planes
  int64_t first = 0;
  int64_t squares = 0;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_WINOGRAD_TRANSFORMS_H_
