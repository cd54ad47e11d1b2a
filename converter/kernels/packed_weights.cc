#include "converter/kernels/internal/packed_weights.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

#include "converter/kernels/codes.h"

#ifndef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "converter/kernels/packed_weights.cc"
#endif
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

template <int kBits, bool kSplits>
void ToDigitsAs(const PackedWeights& weights, int64_t panel, const int32_t* zero_points,
                double* sums) {
  const IntTag d;
  const Ints mask = hn::Set(d, (1 << kBits) - 1);
  const int64_t width = weights.PanelWidth(panel);
  auto* low = reinterpret_cast<int32_t*>(weights.Digits(panel, 0));
  auto* high = reinterpret_cast<int32_t*>(weights.Digits(panel, kSplits ? 1 : 0));
  std::fill_n(sums, width, 0);
  for (int64_t step = 0; step < weights.steps(); ++step, low += width, high += width) {
    for (int64_t column = 0; column < width; column += kLanes) {
      const Ints codes = hn::LoadU(d, low + column);
      Ints lows = hn::Zero(d);
      Ints highs = hn::Zero(d);
      Ints sum = hn::Zero(d);
#pragma GCC unroll 4
      for (int shift = 0; shift < 32; shift += kBits) {
        const Ints centred = hn::Sub(hn::And(hn::ShiftRightSame(codes, shift), mask),
                                     hn::LoadU(d, zero_points + column));
        const Ints carry =
            kSplits ? hn::ShiftRight<8>(hn::Add(centred, hn::Set(d, 128))) : hn::Zero(d);
        lows = hn::Or(lows, hn::ShiftLeftSame(
                                hn::And(hn::Sub(centred, hn::ShiftLeft<8>(carry)), mask), shift));
        highs = hn::Or(highs, hn::ShiftLeftSame(hn::And(carry, mask), shift));
        sum = hn::Add(sum, centred);
      }
      hn::StoreU(lows, d, low + column);
      if constexpr (kSplits) hn::StoreU(highs, d, high + column);
      StoreReals(LoadReals(sums + column) + ToReals(sum), sums + column);
    }
  }
}

// Turns the codes in a panel's first plane into digits, and sums each column's factors.
void ToDigits(const PackedWeights& weights, int64_t panel, const Factoring& factoring,
              const int32_t* zero_points, double* sums) {
  const auto pairs = factoring.planes == 2 ? ToDigitsAs<16, true> : ToDigitsAs<16, false>;
  (factoring.form == LaneForm::kQuads ? ToDigitsAs<8, false> : pairs)(weights, panel, zero_points,
                                                                      sums);
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {

HWY_EXPORT(ToDigits);

namespace {

int64_t PaddedColumns(const WeightView& view) {
  return CeilDiv(view.columns, kMostLanes) * kMostLanes;
}

int64_t StepsOf(const WeightView& view, const Factoring& factoring) {
  return std::ssize(view.rows) * FactorBytes(factoring.form) / kLaneBytes;
}

using ZeroPoints = std::array<int32_t, kPanelColumns>;

// Puts each code of a panel in the place of its digit. A missing row gets the zero points.
template <typename Code, typename Place>
void Arrange(const WeightView& view, int64_t first, int64_t width, const ZeroPoints& zero_points,
             char* to) {
  constexpr int64_t kTerms = kLaneBytes / sizeof(Place);
  const int64_t stride = view.column_stride;
  const int64_t used = std::min(width, view.columns - first);
  for (int64_t row = 0; row < std::ssize(view.rows); ++row) {
    Place* places = reinterpret_cast<Place*>(to) + row / kTerms * width * kTerms + row % kTerms;
    int64_t column = 0;
    if (view.rows[row] != WeightView::kNoRow) {
      const Code* codes =
          reinterpret_cast<const Code*>(view.data) + first * stride + view.rows[row];
#pragma GCC unroll 4
      for (; column < used; ++column) places[column * kTerms] = codes[column * stride];
    }
    for (; column < width; ++column)
      places[column * kTerms] = static_cast<Place>(zero_points[column]);
  }
}

}  // namespace

bool HasModestBiases(const OutputStage& stage) {
  return std::ranges::all_of(stage.biases(),
                             [](int64_t x) { return std::abs(x) < int64_t{1} << 51; });
}

Factoring::Factoring(const Encoding& left, Encoding right, bool cpu_has_quads)
    : right_grid(std::move(right)),
      left_zero_factor(left.zero_point() - (Codes::AreWide(left) ? kWideCentre : 0)),
      planes(Codes::AreWide(right_grid) ? 2 : 1) {
  const auto [least_zero, greatest_zero] = std::ranges::minmax(right_grid.zero_points());
  const int64_t lowest = -greatest_zero;
  const int64_t highest = right_grid.type().max() - least_zero;
  const bool fit_bytes =
      !Codes::AreWide(left) && std::in_range<int8_t>(lowest) && std::in_range<int8_t>(highest);
  form = cpu_has_quads && fit_bytes ? LaneForm::kQuads : LaneForm::kPairs;

  const int64_t reach = std::max(-lowest, highest);
  const int64_t largest_digit = planes == 1 ? reach : std::max<int64_t>(128, (reach + 128) >> 8);
  const int64_t largest_product = largest_digit * (Codes::AreWide(left) ? kWideCentre : 255);
  safe_steps =
      std::numeric_limits<int32_t>::max() / largest_product * FactorBytes(form) / kLaneBytes;
}

void Factoring::FillLanes(std::vector<int64_t>& rows) const {
  const int64_t terms = kLaneBytes / FactorBytes(form);
  rows.resize(CeilDiv(std::ssize(rows), terms) * terms, WeightView::kNoRow);
}

int64_t PackedWeights::BytesFor(const WeightView& view, const Factoring& factoring) {
  return factoring.planes * StepsOf(view, factoring) * kLaneBytes * PaddedColumns(view);
}

PackedWeights::PackedWeights(const WeightView& view, const Factoring& factoring,
                             const OutputStage& stage, Buffer digits)
    : columns_(view.columns),
      padded_columns_(PaddedColumns(view)),
      steps_(StepsOf(view, factoring)),
      planes_(factoring.planes),
      digits_(std::move(digits)),
      numbers_(2 * padded_columns_) {
  auto arrange = Codes::AreWide(factoring.right_grid) ? Arrange<uint16_t, uint16_t>
                                                      : Arrange<uint8_t, uint16_t>;
  if (factoring.form == LaneForm::kQuads) arrange = Arrange<uint8_t, uint8_t>;
  for (int64_t panel = 0; panel < panels(); ++panel) {
    const int64_t first = panel * kPanelColumns;
    const int64_t used = std::min(kPanelColumns, columns_ - first);
    const int64_t channel = view.first_channel + first;
    ZeroPoints zero_points{};
    for (int64_t i = 0; i < used; ++i) {
      zero_points[i] =
          static_cast<int32_t>(OfChannel(factoring.right_grid.zero_points(), channel + i));
    }
    arrange(view, first, PanelWidth(panel), zero_points, Digits(panel, 0));
    double* offsets = &numbers_[first];
    HWY_DYNAMIC_DISPATCH(ToDigits)(*this, panel, factoring, zero_points.data(), offsets);
    for (int64_t i = 0; i < used; ++i) {
      offsets[i] = static_cast<double>(stage.bias(channel + i)) -
                   static_cast<double>(factoring.left_zero_factor) * offsets[i];
      offsets[padded_columns_ + i] = stage.multiplier(channel + i);
    }
  }
}

}  // namespace qconv
#endif
