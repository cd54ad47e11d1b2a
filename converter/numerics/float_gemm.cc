#include "converter/numerics/float_gemm.h"

#include <algorithm>
#include <array>

#include "converter/tensor/buffer.h"
#include "converter/tensor/shape.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/numerics/float_gemm.cc"
#endif
#include "hwy/foreach_target.h"
// highway.h must follow foreach_target.h.
#include "hwy/highway.h"

#ifndef QCONV_KERNELS_FLOAT_GEMM_TILE_
#define QCONV_KERNELS_FLOAT_GEMM_TILE_
namespace qconv {
constexpr int64_t kFloatTileRows = 6;
constexpr int64_t kFloatPanelColumns = 16;
}  // namespace qconv
#endif

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using PanelTag = hn::CappedTag<double, kFloatPanelColumns / 2>;
constexpr auto kPanelLanes = static_cast<int64_t>(hn::MaxLanes(PanelTag()));

// The columns of `b` from `first` on, as [row][column]. Columns past the end repeat the last.
void PackPanel(const Matrix<float>& b, int64_t first, double* panel) {
  const PanelTag d;
  if (b.column_stride != 1 || first + kFloatPanelColumns > b.columns) {
    std::array<const float*, kFloatPanelColumns> columns{};
    for (int64_t j = 0; j < kFloatPanelColumns; ++j)
      columns[j] = b.data + std::min(first + j, b.columns - 1) * b.column_stride;
    for (int64_t k = 0; k < b.rows; ++k) {
#pragma GCC unroll 16
      for (int64_t j = 0; j < kFloatPanelColumns; ++j) *panel++ = columns[j][k * b.row_stride];
    }
    return;
  }
  for (int64_t k = 0; k < b.rows; ++k) {
    const float* row = b.data + k * b.row_stride + first;
    for (int64_t j = 0; j < kFloatPanelColumns; j += kPanelLanes, panel += kPanelLanes)
      hn::StoreU(hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, PanelTag>(), row + j)), d, panel);
  }
}

// tile = rows times panel. The rows lie as [term][row].
void MultiplyFloatTile(const double* rows, const double* panel, int64_t depth, double* tile) {
  const PanelTag d;
  for (int64_t column = 0; column < kFloatPanelColumns; column += 2 * kPanelLanes) {
    std::array<hn::Vec<PanelTag>, 2 * kFloatTileRows> sums;
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int64_t k = 0; k < depth; ++k) {
      const auto left = hn::LoadU(d, panel + k * kFloatPanelColumns + column);
      const auto right = hn::LoadU(d, panel + k * kFloatPanelColumns + column + kPanelLanes);
#pragma GCC unroll 6
      for (int64_t i = 0; i < kFloatTileRows; ++i) {
        const auto factor = hn::Set(d, rows[k * kFloatTileRows + i]);
        sums[2 * i] = hn::MulAdd(factor, left, sums[2 * i]);
        sums[2 * i + 1] = hn::MulAdd(factor, right, sums[2 * i + 1]);
      }
    }
#pragma GCC unroll 12
    for (int64_t i = 0; i < 2 * kFloatTileRows; ++i)
      hn::StoreU(sums[i], d, tile + i / 2 * kFloatPanelColumns + column + i % 2 * kPanelLanes);
  }
}

}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(PackPanel);
HWY_EXPORT(MultiplyFloatTile);

namespace {

Buffer Doubles(int64_t count) { return AllocateBuffer(count * sizeof(double)); }

// As [tile][term][row of the tile]. Rows past the end repeat the last.
Buffer PackRows(const Matrix<float>& a) {
  Buffer packed = Doubles(CeilDiv(a.rows, kFloatTileRows) * kFloatTileRows * a.columns);
  auto* out = reinterpret_cast<double*>(packed.get());
  for (int64_t top = 0; top < a.rows; top += kFloatTileRows) {
    for (int64_t k = 0; k < a.columns; ++k) {
      for (int64_t row = top; row < top + kFloatTileRows; ++row)
        *out++ = a(std::min(row, a.rows - 1), k);
    }
  }
  return packed;
}

}  // namespace

std::vector<double> FloatGemm(Matrix<float> a, Matrix<float> b, ThreadPool& pool) {
  std::vector<double> product(a.rows * b.columns);
  const Buffer packed_rows = PackRows(a);
  const auto* rows = reinterpret_cast<const double*>(packed_rows.get());
  pool.ForEach(CeilDiv(b.columns, kFloatPanelColumns), a.rows * a.columns * b.columns,
               [&](int64_t index) {
                 const int64_t first = index * kFloatPanelColumns;
                 const int64_t width = std::min(kFloatPanelColumns, b.columns - first);
                 const Buffer packed_columns = Doubles(b.rows * kFloatPanelColumns);
                 auto* panel = reinterpret_cast<double*>(packed_columns.get());
                 HWY_DYNAMIC_DISPATCH(PackPanel)(b, first, panel);
                 std::array<double, kFloatTileRows * kFloatPanelColumns> tile{};
                 for (int64_t row = 0; row < a.rows; row += kFloatTileRows) {
                   HWY_DYNAMIC_DISPATCH(MultiplyFloatTile)(rows + row * a.columns, panel, a.columns,
                                                           tile.data());
                   for (int64_t i = 0; i < std::min(kFloatTileRows, a.rows - row); ++i) {
                     std::copy_n(&tile[i * kFloatPanelColumns], width,
                                 &product[(row + i) * b.columns + first]);
                   }
                 }
               });
  return product;
}

}  // namespace qconv
#endif
