#include "converter/kernels/internal/gemm.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "converter/kernels/internal/sum_passes.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/gemm.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

// The sums of one pass, on top of what came before it.
struct TileTotals {
  const TileSums& sums;
  double place;
  const double* before;
  int64_t before_stride;

  HWY_INLINE Reals operator()(int64_t row, int64_t column) const {
    return ExactMulAdd(LoadReals(&sums[row * kPanelColumns + column]), Splat(place),
                       LoadReals(before + row * before_stride + column));
  }
};

HWY_INLINE void KeepTile(const TileTotals totals, int64_t rows, int64_t columns, double* out) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; column += kLanes) {
      StoreReals(totals(row, column), out + row * kPanelColumns + column);
    }
  }
}

template <typename Code>
HWY_INLINE void FinishTile(const TileTotals totals, int64_t rows, int64_t columns,
                           const double* multipliers, const VectorRequantizer& requantize,
                           char* out, int64_t stride) {
  for (int64_t column = 0; column < columns; column += kLanes) {
    const Reals multiplier = LoadReals(multipliers + column);
    for (int64_t row = 0; row < rows; ++row) {
      StoreAs<Code>(requantize(totals(row, column) * multiplier), out, row * stride + column,
                    columns - column);
    }
  }
}

void MultiplyBlock(const Gemm& gemm, std::span<const SumPass> passes, const Tiling& tiling,
                   const Product& product, int64_t panel, int64_t begin, int64_t end) {
  const PackedWeights& weights = *product.weights;
  const RowLayout& layout = gemm.rows;
  const LaneForm form = gemm.factoring.form;
  const VectorRequantizer requantize(gemm.grid.requantize);
  const int64_t first = panel * kPanelColumns;
  const int64_t columns = std::min(kPanelColumns, weights.columns() - first);
  const int64_t stride = gemm.output_stride;
  const PanelMultiplier multiply = PanelMultiplierOfThisCpu();

  TileJob job{.step_bytes = weights.PanelWidth(panel) * kLaneBytes};
  HWY_ALIGN TileSums sums;
  HWY_ALIGN std::array<double, kTileRows * kPanelColumns> kept;
  int64_t line = tiling.Top(begin) / layout.line_length;
  int64_t place = tiling.Top(begin) % layout.line_length;
  for (int64_t tile = begin; tile < end; ++tile) {
    const int64_t rows = tiling.Height(tile);
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t start =
          product.input_offset + layout.line_starts[line] + place * layout.row_step;
      job.rows[row] = gemm.factors + start * FactorBytes(form);
      if (++place < layout.line_length) continue;
      place = 0;
      ++line;
    }
    TileTotals totals{sums, 1, weights.offsets() + first, 0};
    for (const SumPass& pass : passes) {
      const char* digits = weights.Digits(panel, pass.plane) + pass.first_step * job.step_bytes;
      job.stretches = pass.stretches;
      job.ahead = weights.Ahead(panel, pass.plane, pass.first_step, tile);
      multiply(job, form, rows, columns, digits, sums);
      totals.place = pass.plane == 0 ? 1 : 256;
      if (&pass == &passes.back()) break;
      KeepTile(totals, rows, columns, kept.data());
      totals.before = kept.data();
      totals.before_stride = kPanelColumns;
    }
    const double* multipliers = weights.multipliers() + first;
    const int64_t at = product.output_offset + tiling.Top(tile) * stride + first;
    if (gemm.grid.wide) {
      FinishTile<uint16_t>(totals, rows, columns, multipliers, requantize, gemm.output + 2 * at,
                           stride);
    } else {
      FinishTile<uint8_t>(totals, rows, columns, multipliers, requantize, gemm.output + at, stride);
    }
  }
}

void CopyAsPairs(const char* codes, bool wide, int64_t count, char* to) {
  const hn::CappedTag<uint16_t, 2 * kMostLanes> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  for (int64_t i = 0; i < count; i += hn::MaxLanes(d)) {
    const auto factors =
        wide ? hn::Xor(hn::LoadU(d, reinterpret_cast<const uint16_t*>(codes) + i),
                       hn::Set(d, kWideCentre))
             : hn::PromoteTo(d, hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(codes) + i));
    hn::StoreN(factors, d, reinterpret_cast<uint16_t*>(to) + i, count - i);
  }
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(MultiplyBlock);
HWY_EXPORT(CopyAsPairs);

void CopyAsFactors(const Codes& from, int64_t first, int64_t count, LaneForm form, char* to) {
  const char* codes = from.data() + first * from.width();
  if (form == LaneForm::kPairs)
    return HWY_DYNAMIC_DISPATCH(CopyAsPairs)(codes, from.wide, count, to);
  std::memcpy(to, codes, count);
}

Codes AsFactors(const Codes& codes, LaneForm form, Workspace& workspace) {
  if (form == LaneForm::kQuads) return codes;
  Codes factors = Codes::Unfilled(codes.shape, codes.strides, /*wide=*/true, workspace);
  workspace.ForEachPart(codes.size(), 1, [&](int64_t begin, int64_t end) {
    CopyAsFactors(codes, begin, end - begin, form, factors.data() + 2 * begin);
  });
  return factors;
}

// A band of rows meets every panel before the next band starts. Small weights stay in the cache
// anyway, so the band is as low as one block. Large ones should come from memory as seldom as can
// be, so the band is as high as the second-level cache allows.
void Gemm::Run(std::span<const Product> products, Workspace& workspace) const {
  constexpr int64_t kSmallWeights = 320 << 10;
  constexpr int64_t kBlockBytes = 48 << 10;
  constexpr int64_t kBandBytes = 400 << 10;
  const PackedWeights& weights = *products[0].weights;
  const std::vector<SumPass> passes = PassesOf(rows, weights.steps(), factoring);
  const int64_t count = rows.count();
  const int64_t row_bytes = weights.steps() * kLaneBytes;
  const Tiling tiling(count);
  const int64_t block =
      std::clamp<int64_t>(kBlockBytes / (kTileRows * row_bytes), 1, 12);  // in tiles
  const int64_t blocks = CeilDiv(tiling.count(), block);
  // The patches of a convolution overlap.
  const int64_t input_bytes = count * row_bytes / std::ssize(rows.runs);
  const int64_t band =
      weights.bytes() <= kSmallWeights ? 1 : CeilDiv(blocks, CeilDiv(input_bytes, kBandBytes));
  const int64_t tasks = CeilDiv(blocks, band) * band * weights.panels();
  const int64_t lane_steps =
      std::ssize(products) * count * weights.steps() * weights.columns() * factoring.planes;
  workspace.lane_steps += lane_steps;
  const auto multiply = HWY_DYNAMIC_POINTER(MultiplyBlock);
  workspace.pool().ForEach(
      std::ssize(products) * tasks, lane_steps * kLaneBytes, [&](int64_t index) {
        const int64_t task = index % tasks;
        const int64_t begin = (task / (band * weights.panels()) * band + task % band) * block;
        if (begin >= tiling.count()) return;
        multiply(*this, passes, tiling, products[index / tasks], task / band % weights.panels(),
                 begin, std::min(begin + block, tiling.count()));
      });
}

}  // namespace qconv
#endif
