#include "converter/kernels/float_gemm.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/float_gemm.cc"
#include "hwy/foreach_target.h"
// highway.h must follow foreach_target.h.
#include "hwy/highway.h"

#ifndef QCONV_KERNELS_FLOAT_GEMM_TILE_
#define QCONV_KERNELS_FLOAT_GEMM_TILE_
namespace qconv {
constexpr int64_t kTileRows = 4;
constexpr int64_t kPanelColumns = 16;
}  // namespace qconv
#endif

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// tile = the rows of `a` from `row` on, times one packed panel. Rows past the end repeat the last.
void MultiplyFloatTile(const Matrix<float>& a, int64_t row, const double* panel, double* tile) {
  const hn::CappedTag<double, kPanelColumns / 2> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto start = [&](int64_t i) {
    return a.data + std::min(row + i, a.rows - 1) * a.row_stride;
  };
  const std::array rows = {start(0), start(1), start(2), start(3)};
  for (int64_t column = 0; column < kPanelColumns; column += 2 * lanes) {
    auto left0 = hn::Zero(d), left1 = left0, left2 = left0, left3 = left0;  // NOLINT(*-isolate-*)
    auto right0 = left0, right1 = left0, right2 = left0, right3 = left0;    // NOLINT(*-isolate-*)
    for (int64_t k = 0; k < a.columns; ++k) {
      const auto left = hn::LoadU(d, panel + k * kPanelColumns + column);
      const auto right = hn::LoadU(d, panel + k * kPanelColumns + column + lanes);
      const auto step = [&](int i, auto& left_sum, auto& right_sum) HWY_ATTR {
        const auto factor = hn::Set(d, static_cast<double>(rows[i][k * a.column_stride]));
        left_sum = hn::MulAdd(factor, left, left_sum);
        right_sum = hn::MulAdd(factor, right, right_sum);
      };
      step(0, left0, right0);
      step(1, left1, right1);
      step(2, left2, right2);
      step(3, left3, right3);
    }
    const auto store = [&](int64_t i, auto left_sum, auto right_sum) HWY_ATTR {
      hn::StoreU(left_sum, d, tile + i * kPanelColumns + column);
      hn::StoreU(right_sum, d, tile + i * kPanelColumns + column + lanes);
    };
    store(0, left0, right0);
    store(1, left1, right1);
    store(2, left2, right2);
    store(3, left3, right3);
  }
}

}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(MultiplyFloatTile);

std::vector<double> FloatGemm(Matrix<float> a, Matrix<float> b, ThreadPool& pool) {
  std::vector<double> product(a.rows * b.columns);
  pool.ForEach(
      CeilDiv(b.columns, kPanelColumns), a.rows * a.columns * b.columns, [&](int64_t index) {
        const int64_t first = index * kPanelColumns;
        const int64_t width = std::min(kPanelColumns, b.columns - first);
        std::vector<double> panel(b.rows * kPanelColumns);
        for (int64_t k = 0; k < b.rows; ++k) {
          for (int64_t j = 0; j < width; ++j) panel[k * kPanelColumns + j] = b(k, first + j);
        }
        std::array<double, kTileRows * kPanelColumns> tile{};
        for (int64_t row = 0; row < a.rows; row += kTileRows) {
          HWY_DYNAMIC_DISPATCH(MultiplyFloatTile)(a, row, panel.data(), tile.data());
          for (int64_t i = 0; i < std::min(kTileRows, a.rows - row); ++i) {
            std::copy_n(&tile[i * kPanelColumns], width, &product[(row + i) * b.columns + first]);
          }
        }
      });
  return product;
}

}  // namespace qconv
#endif
