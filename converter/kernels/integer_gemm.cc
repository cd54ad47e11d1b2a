#include "converter/kernels/integer_gemm.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/integer_gemm.cc"
#include "hwy/foreach_target.h"
// highway.h must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// tile = four rows of bytes, `stride` apart, times `quads` quads of one panel.
void MultiplyByteTile(const uint8_t* rows, int64_t stride, const int8_t* panel, int64_t quads,
                      int32_t* tile) {
  constexpr int64_t kColumns = PackedWeights::kPanelColumns;
  constexpr int64_t kQuad = PackedWeights::kQuad;
  const hn::CappedTag<int32_t, kColumns / 2> d;
  const hn::Repartition<int8_t, decltype(d)> signed_bytes;
  const hn::Repartition<uint8_t, decltype(d)> unsigned_bytes;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  for (int64_t column = 0; column < kColumns; column += 2 * lanes) {
    auto left0 = hn::Zero(d), left1 = left0, left2 = left0, left3 = left0;  // NOLINT(*-isolate-*)
    auto right0 = left0, right1 = left0, right2 = left0, right3 = left0;    // NOLINT(*-isolate-*)
    for (int64_t quad = 0; quad < quads; ++quad) {
      const int8_t* weights = panel + (quad * kColumns + column) * kQuad;
      const auto left = hn::LoadU(signed_bytes, weights);
      const auto right = hn::LoadU(signed_bytes, weights + lanes * kQuad);
      const auto step = [&](int64_t i, auto& left_sum, auto& right_sum) HWY_ATTR {
        int32_t four_bytes = 0;
        std::memcpy(&four_bytes, rows + i * stride + quad * kQuad, kQuad);
        const auto codes = hn::BitCast(unsigned_bytes, hn::Set(d, four_bytes));
        left_sum = hn::SumOfMulQuadAccumulate(d, codes, left, left_sum);
        right_sum = hn::SumOfMulQuadAccumulate(d, codes, right, right_sum);
      };
      step(0, left0, right0);
      step(1, left1, right1);
      step(2, left2, right2);
      step(3, left3, right3);
    }
    const auto store = [&](int64_t i, auto left_sum, auto right_sum) HWY_ATTR {
      hn::StoreU(left_sum, d, tile + i * kColumns + column);
      hn::StoreU(right_sum, d, tile + i * kColumns + column + lanes);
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

HWY_EXPORT(MultiplyByteTile);

namespace {

constexpr int64_t kTileRows = 4;
constexpr int64_t kPanelColumns = PackedWeights::kPanelColumns;
constexpr int64_t kQuad = PackedWeights::kQuad;
// 65536 products of 255 and -128 still fit 32 bits.
constexpr int64_t kMostQuadsAtOnce = 65536 / kQuad;

// The low bytes of `a` and, unless they are all zero, its high bytes; padded with zeros.
std::vector<std::vector<uint8_t>> BytePlanes(Matrix<uint16_t> a, int64_t stride) {
  std::vector<std::vector<uint8_t>> planes(
      2, std::vector<uint8_t>(CeilDiv(a.rows, kTileRows) * kTileRows * stride));
  uint8_t* low = planes[0].data();
  uint8_t* high = planes[1].data();
  int all_bits = 0;
  for (int64_t row = 0; row < a.rows; ++row) {
    for (int64_t k = 0; k < a.columns; ++k) {
      const uint16_t code = a(row, k);
      low[row * stride + k] = code & 0xFF;
      high[row * stride + k] = code >> 8;
      all_bits |= code;
    }
  }
  if (all_bits <= 0xFF) planes.pop_back();
  return planes;
}

using Tile = std::array<int64_t, kTileRows * kPanelColumns>;

Tile MultiplyTile(const std::vector<std::vector<uint8_t>>& a, int64_t row, const PackedWeights& b,
                  int64_t panel) {
  const int64_t stride = b.quads() * kQuad;
  Tile sums{};
  std::array<int32_t, kTileRows * kPanelColumns> part{};
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t j = 0; j < b.planes().size(); ++j) {
      for (int64_t quad = 0; quad < b.quads(); quad += kMostQuadsAtOnce) {
        const int8_t* weights = &b.planes()[j][(panel * b.quads() + quad) * kPanelColumns * kQuad];
        HWY_DYNAMIC_DISPATCH(MultiplyByteTile)(&a[i][row * stride + quad * kQuad], stride, weights,
                                               std::min(kMostQuadsAtOnce, b.quads() - quad),
                                               part.data());
        for (size_t at = 0; at < sums.size(); ++at) sums[at] += int64_t{part[at]} << (8 * (i + j));
      }
    }
  }
  return sums;
}

}  // namespace

PackedWeights::PackedWeights(Matrix<int64_t> centred)
    : quads_(CeilDiv(centred.rows, kQuad)), column_sums_(centred.columns) {
  const int64_t plane_size =
      CeilDiv(centred.columns, kPanelColumns) * quads_ * kPanelColumns * kQuad;
  for (int64_t column = 0; column < centred.columns; ++column) {
    const int64_t start = column / kPanelColumns * quads_ * kPanelColumns + column % kPanelColumns;
    for (int64_t k = 0; k < centred.rows; ++k) {
      int64_t rest = centred(k, column);
      column_sums_[column] += rest;
      for (size_t plane = 0; rest != 0; ++plane) {
        if (plane == planes_.size()) planes_.emplace_back(plane_size);
        const auto digit = static_cast<int8_t>(rest);
        planes_[plane][(start + k / kQuad * kPanelColumns) * kQuad + k % kQuad] = digit;
        rest = (rest - digit) >> 8;
      }
    }
  }
}

std::vector<int64_t> IntegerGemm(Matrix<uint16_t> a, int64_t a_zero, const PackedWeights& b,
                                 ThreadPool& pool) {
  const std::vector<std::vector<uint8_t>> planes = BytePlanes(a, b.quads() * kQuad);
  std::vector<int64_t> product(a.rows * b.columns());
  pool.ForEach(CeilDiv(b.columns(), kPanelColumns), a.rows * a.columns * b.columns(),
               [&](int64_t panel) {
                 const int64_t first = panel * kPanelColumns;
                 for (int64_t row = 0; row < a.rows; row += kTileRows) {
                   const Tile sums = MultiplyTile(planes, row, b, panel);
                   for (int64_t i = 0; i < std::min(kTileRows, a.rows - row); ++i) {
                     for (int64_t j = 0; j < std::min(kPanelColumns, b.columns() - first); ++j) {
                       product[(row + i) * b.columns() + first + j] =
                           sums[i * kPanelColumns + j] - a_zero * b.column_sum(first + j);
                     }
                   }
                 }
               });
  return product;
}

}  // namespace qconv
#endif
