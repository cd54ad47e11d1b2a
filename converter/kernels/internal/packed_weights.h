#ifndef QCONV_KERNELS_INTERNAL_PACKED_WEIGHTS_H_
#define QCONV_KERNELS_INTERNAL_PACKED_WEIGHTS_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "converter/ops/accumulator.h"
#include "converter/tensor/buffer.h"
#include "converter/tensor/shape.h"

namespace qconv {

inline constexpr int64_t kLaneBytes = 4;
inline constexpr int64_t kMostLanes = 16;     // of any instruction set
inline constexpr int64_t kPanelColumns = 64;  // the columns that one tile computes
// A double holds the sum of this many products of 16-bit codes exactly, with a modest bias.
inline constexpr int64_t kMostTerms = 1 << 19;
// Taken off a wide code, to make it a signed factor.
inline constexpr int32_t kWideCentre = 0x8000;

bool HasModestBiases(const OutputStage& stage);

// What one 32-bit lane multiplies and sums in one step. Neither form saturates.
enum class LaneForm : uint8_t {
  kQuads,  // four unsigned bytes by four signed ones
  kPairs,  // two signed 16-bit numbers by two others
};

inline int64_t FactorBytes(LaneForm form) { return form == LaneForm::kQuads ? 1 : 2; }

// How the two operands of a product become factors. Both grids are unsigned.
//
// The left factor is a code less a fixed centre. The right one is a code less its zero point; if it
// is wide, it is split into two planes of digits, in base 256. With a and d for the two factors,
//   sum((left - left_zero) d) + bias = sum(a d) + offset,
// where the offset is bias - left_zero_factor * sum(d).
struct Factoring {
  Factoring(const Encoding& left, Encoding right, bool cpu_has_quads);

  // Appends WeightView::kNoRow, up to whole lanes.
  void FillLanes(std::vector<int64_t>& rows) const;

  Encoding right_grid;
  int64_t left_zero_factor;
  int planes;
  LaneForm form;
  int64_t safe_steps;  // that a lane can take before its sum might pass 32 bits
};

// Where the codes of a right operand lie. They are numbered from zero.
struct WeightView {
  static constexpr int64_t kNoRow = -1;

  const char* data;
  std::span<const int64_t> rows;  // in whole lanes: the offset of each in the first column
  int64_t columns;
  int64_t column_stride;
  int64_t first_channel = 0;
};

// A right operand, laid out for the vector kernel.
class PackedWeights {
 public:
  static int64_t BytesFor(const WeightView& view, const Factoring& factoring);

  PackedWeights() = default;
  // Fills `digits`, which has BytesFor.
  PackedWeights(const WeightView& view, const Factoring& factoring, const OutputStage& stage,
                Buffer digits);

  int64_t columns() const { return columns_; }
  int64_t steps() const { return steps_; }
  int64_t bytes() const { return planes_ * steps_ * kLaneBytes * padded_columns_; }
  int64_t panels() const { return CeilDiv(columns_, kPanelColumns); }
  int64_t PanelWidth(int64_t panel) const {
    return std::min(kPanelColumns, padded_columns_ - panel * kPanelColumns);
  }

  // As [step][column of the panel][the factors of a lane].
  char* Digits(int64_t panel, int plane) const {
    return digits_.get() +
           (panel * kPanelColumns * planes_ + plane * PanelWidth(panel)) * steps_ * kLaneBytes;
  }

  // While the first tiles work on a panel, they fetch the next, a share each.
  const char* Ahead(int64_t panel, int plane, int64_t step, int64_t tile) const {
    const bool has_share = panel + 1 < panels() && tile < PanelWidth(panel + 1) / kMostLanes;
    if (!has_share) return Digits(panel, plane) + step * PanelWidth(panel) * kLaneBytes;
    return Digits(panel + 1, plane) + (tile * steps_ + step) * kMostLanes * kLaneBytes;
  }

  // By column, and padded to whole vectors.
  const double* offsets() const { return numbers_.data(); }
  const double* multipliers() const { return offsets() + padded_columns_; }

 private:
  int64_t columns_ = 0;
  int64_t padded_columns_ = 0;
  int64_t steps_ = 0;
  int planes_ = 1;
  Buffer digits_;
  std::vector<double> numbers_;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_INTERNAL_PACKED_WEIGHTS_H_
