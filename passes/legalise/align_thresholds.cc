// Before: y = Less(x {scale 0.1}, 0.33 {scale 0.01})
// After:  y = Less(x {scale 0.1}, 0.4 {scale 0.1})
//
// No number of x's grid lies between the two thresholds, so each answer is the same. On two grids
// the target takes a number that is very near the threshold for equal to it.

#include <optional>
#include <utility>

#include "converter/quant/rounding.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/common_edits.h"

namespace qconv {
namespace {

struct Threshold {
  ValueId constant;
  ValueId compared;
  Tensor aligned;
};

// Nothing if the operands share a grid, or if no numbers of it give the same answers.
std::optional<Threshold> ThresholdOf(const Site& site) {
  const int side = site.Input(0).constant ? 0 : 1;
  const Value& constant = site.Input(side);
  const Value& compared = site.Input(1 - side);
  // On a grid of qconv's choice, the simulation compared numbers that lie between its steps.
  const Quantized* grid = compared.quant.quantized();
  if (grid == nullptr || !grid->given() || !grid->encoding.per_tensor() || compared.constant)
    return std::nullopt;
  if (!constant.constant || !constant.has_one_reader() || constant.type.dtype != DType::kFloat32 ||
      ShareGrid(constant, compared) ||
      (constant.encoding() == nullptr && constant.quant.unspecified() == nullptr))
    return std::nullopt;
  const absl::StatusOr<Tensor> numbers = constant.SimulatedConstant().Materialize();
  if (!numbers.ok()) return std::nullopt;

  const bool is_up = (site.node.Is("Less") || site.node.Is("GreaterOrEqual")) == (side == 1);
  std::optional<Tensor> aligned = SnapTowards(*numbers, grid->encoding, is_up);
  if (!aligned || (site.node.Is("Equal") && *aligned != *numbers)) return std::nullopt;
  return Threshold{site.node.input(side), site.node.input(1 - side), *std::move(aligned)};
}

bool HasThresholdOffGrid(const Site& site) {
  return site.node.inputs().size() == 2 && ThresholdOf(site).has_value();
}

absl::Status AlignThreshold(Rewriter& rewriter, const Site& site, const Violation& violation) {
  std::optional<Threshold> threshold = ThresholdOf(site);
  if (!threshold) return absl::OkStatus();
  Edit edit = rewriter.Begin(EditClass::kExact,
                             "moved a threshold onto the encoding of what it is compared with");
  edit.Cite(*violation.fact);
  QuantState state = CopiedFrom(site.graph.value(threshold->compared));
  state.entry = site.graph.value(threshold->constant).quant.entry;
  edit.SetConstant(threshold->constant, Constant(threshold->aligned), std::move(state));
  return rewriter.Commit(std::move(edit));
}

}  // namespace

Legalisation Thresholds() {
  return {{{.name = "threshold-off-grid", .hazard = HasThresholdOffGrid}},
          Remedy{"align-thresholds",
                 "Puts a comparison's constant on the encoding of its other operand",
                 {"threshold-off-grid"},
                 {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"},
                 AlignThreshold}};
}

}  // namespace qconv
