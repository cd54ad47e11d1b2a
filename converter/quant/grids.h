#ifndef QCONV_QUANT_GRIDS_H_
#define QCONV_QUANT_GRIDS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "converter/quant/encoding.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// Ways to make a grid.

// The finest per-tensor grid that holds zero and the whole of `range`, which must be bounded.
absl::StatusOr<Encoding> CoveringGrid(Interval range, CodeType type);

// The finest per-tensor grid that holds zero and each multiple of `unit` in `range` exactly.
// Nothing if the type has too few codes. A signed one has zero point 0.
std::optional<Encoding> GridOfMultiples(Interval range, int64_t unit, CodeType type);

// The greatest common divisor of the numbers, if all are whole and float32 can count up to them.
std::optional<int64_t> CommonUnit(const Tensor& numbers);

// The same range in more or fewer steps. From 8 to 16 bits, every old number stays on the grid.
absl::StatusOr<Encoding> WithWidth(const Encoding& grid, int bits);

// The grid that AIMET gives a minimum and a maximum. It may cut half a step off one end.
absl::StatusOr<Encoding> AimetGrid(Interval range, int bits, bool symmetric);

// A signed grid with zero point 0, on which each channel's largest number gets the highest code.
absl::StatusOr<Encoding> SymmetricGrid(const Tensor& reals, int bits, Granularity granularity);

// The finest scale at which the codes from `lowest` to `highest`, with zero point 0, hold `range`.
double CentredScale(Interval range, int64_t lowest, int64_t highest);

// Zero point 0 in every channel.
absl::StatusOr<Encoding> CentredGrid(CodeType type, Granularity granularity,
                                     std::vector<float> scales);

// A per-tensor grid, with its scale and zero point repeated for each channel along `axis`.
absl::StatusOr<Encoding> SpreadGrid(const Encoding& grid, int axis, size_t channels);

// The same scales and real zero in a type that is at least as wide.
absl::StatusOr<Encoding> WidenedGrid(const Encoding& encoding, CodeType type);

// Every number of a per-tensor grid, and finer steps between them.
absl::StatusOr<Encoding> RefinedGrid(const Encoding& grid, int bits);

// A signed grid with half the steps, which holds the numbers halfway between those of `encoding`.
absl::StatusOr<Encoding> HalvedGrid(const Encoding& encoding);

// The grid, per axis or in blocks, of a tensor of `shape` once its axes are permuted.
absl::StatusOr<Encoding> TransposedGrid(const Encoding& encoding, const Shape& shape,
                                        const std::vector<int64_t>& permutation);

// How many bits an LPBQ code takes once it is multiplied by its block's integer.
int MultipliedBits(const Encoding& lpbq);

// Those products lie on the channels' own scales. Nothing if `type` cannot hold them.
std::optional<Encoding> MultipliedGrid(const Encoding& lpbq, CodeType type);

// The lowest and highest number of each channel; of the whole tensor if it is per tensor.
// A channel that holds a NaN is unbounded.
std::vector<Interval> ChannelRanges(const Tensor& tensor, Granularity granularity);

}  // namespace qconv

#endif  // QCONV_QUANT_GRIDS_H_
