#include "converter/fast/internal/packed_weights.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

#include "converter/fast/codes.h"
#include "converter/kernels/matrix.h"

namespace qconv {
namespace {

int64_t PaddedColumns(const WeightView& view) {
  return CeilDiv(view.columns, kMostLanes) * kMostLanes;
}

int64_t StepsOf(const WeightView& view, const Factoring& factoring) {
  return std::ssize(view.rows) * FactorBytes(factoring.form) / kLaneBytes;
}

struct Panel {
  const char* codes;
  int64_t used;   // columns
  int64_t width;  // those, and the padding
  char* low;
  char* high;
  std::array<int32_t, kPanelColumns> zero_points{};
  std::array<int64_t, kPanelColumns> sums{};  // of the codes less their zero point
};

// The digits start as zeros.
template <typename Code, typename Digit>
void FillPanel(const WeightView& view, Panel& panel) {
  constexpr int64_t kTerms = kLaneBytes / sizeof(Digit);
  const int64_t stride = view.column_stride;
  const int64_t used = panel.used;
  for (int64_t row = 0; row < std::ssize(view.rows); ++row) {
    if (view.rows[row] == WeightView::kNoRow) continue;
    const Code* codes = reinterpret_cast<const Code*>(panel.codes) + view.rows[row];
    const int64_t first = row / kTerms * panel.width * kTerms + row % kTerms;
    Digit* low = reinterpret_cast<Digit*>(panel.low) + first;
    Digit* high = reinterpret_cast<Digit*>(panel.high) + first;
    for (int64_t column = 0; column < used; ++column) {
      const int32_t centred = codes[column * stride] - panel.zero_points[column];
      const int32_t carry = sizeof(Code) == 2 ? (centred + 128) >> 8 : 0;
      panel.sums[column] += centred;
      low[column * kTerms] = static_cast<Digit>(centred - 256 * carry);
      if constexpr (sizeof(Code) == 2) high[column * kTerms] = static_cast<Digit>(carry);
    }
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
  std::memset(digits_.get(), 0, bytes());
  auto fill = planes_ == 2 ? FillPanel<uint16_t, int16_t> : FillPanel<uint8_t, int16_t>;
  if (factoring.form == LaneForm::kQuads) fill = FillPanel<uint8_t, int8_t>;
  const std::vector<int64_t>& zero_points = factoring.right_grid.zero_points();
  for (int64_t first = 0; first < columns_; first += kPanelColumns) {
    const int64_t index = first / kPanelColumns;
    const int64_t channel = view.first_channel + first;
    Panel panel{view.data + first * view.column_stride * planes_,
                std::min(kPanelColumns, columns_ - first), PanelWidth(index), Digits(index, 0),
                Digits(index, planes_ - 1)};
    for (int64_t i = 0; i < panel.used; ++i) {
      panel.zero_points[i] = static_cast<int32_t>(OfChannel(zero_points, channel + i));
    }
    fill(view, panel);
    for (int64_t i = 0; i < panel.used; ++i) {
      numbers_[first + i] =
          static_cast<double>(stage.bias(channel + i) - factoring.left_zero_factor * panel.sums[i]);
      numbers_[padded_columns_ + first + i] = stage.multiplier(channel + i);
    }
  }
}

}  // namespace qconv
