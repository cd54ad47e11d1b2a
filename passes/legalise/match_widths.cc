// Before: y {uint8} = Add(a {uint8}, b {uint16})
// After:  y {uint8} = Requantize(Add(Requantize(a) {uint16}, b) {uint16})
//
// An op whose tensors differ in width would run in float. Every tensor keeps the width it was
// given. An op is also widened for a constant that 8 bits would round too coarsely.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/quant/grids.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/operand_grids.h"

namespace qconv {
namespace {

absl::StatusOr<QuantState> Refined(const Value& value, int bits) {
  const Encoding& grid = *value.encoding();
  ABSL_ASSIGN_OR_RETURN(const Encoding fine, RefinedGrid(grid, bits));
  return QuantState::On(fine, value.quant.quantized()->Passed(Origin::kDerived),
                        absl::StrCat("the encoding of '", value.name, "', with finer steps"));
}

int BitsOf(const Value& value) {
  return value.encoding() && value.encoding()->per_tensor() ? value.encoding()->type().bits : 0;
}

// A wider weight will be narrowed, and is no reason to widen its op.
int WidestWeight(const Profile& profile, const Node& node) {
  const Fact* fact = profile.Find(&Fact::weights, node.op);
  return fact ? std::ranges::max(fact->weights->per_tensor, {}, &CodeType::bits).bits
              : kBiasType.bits;
}

Violations FindMixedTypes(const Site& site) {
  if (site.profile.runs_float() || site.node.Is(kRequantize)) return {};
  const Encoding* first = nullptr;
  for (const ValueId id : site.Activations()) {
    const Encoding* grid = site.graph.GridOf(id);
    if (grid == nullptr) continue;
    if (first == nullptr) first = grid;
    if (grid->type() != first->type()) {
      return {{Effect::kRefused,
               absl::StrCat("it mixes ", first->type().name(), " and ", grid->type().name())}};
    }
  }
  if (first != nullptr && site.Find(&Fact::weights) != nullptr && site.InputGrid(1) != nullptr &&
      site.InputGrid(1)->type().bits > first->type().bits)
    return {{Effect::kRefused, "its second input is wider than its first"}};
  return {};
}

// A constant of several numbers, on the grid that all the op's tensors have.
bool HasConstantOnSharedGrid(const Site& site) {
  const auto is_array = [&](ValueId id) {
    return site.graph.value(id).constant && site.graph.value(id).constant->size() > 1;
  };
  const auto shares_grid = [&](ValueId id) {
    return ShareGrid(site.graph.value(id), site.Output());
  };
  return std::ranges::any_of(site.Activations(), is_array) &&
         std::ranges::all_of(site.Activations(), shares_grid);
}

bool ReadsTwoComputedTensors(const Site& site) {
  return site.node.inputs().size() == 2 && site.node.input(0) != site.node.input(1) &&
         !site.Input(0).constant && !site.Input(1).constant;
}

// Whether the constant holds a comparison's thresholds, and has no grid. Rounding them would flip
// some of its answers, unless align-thresholds can place them.
bool IsBareThresholds(const Site& site, const Value& constant) {
  static constexpr std::array<std::string_view, 1> kAlignable = {"threshold-off-grid"};
  return site.Output().type.dtype == DType::kBool && constant.quant.unspecified() != nullptr &&
         constant.constant->size() > 1 && site.judge.ViolationsAt(site.id, kAlignable).empty();
}

// The width that a weight or a constant needs its op to have; 0 if any will do.
int BitsAskedBy(const Rewriter& rewriter, const Site& site, const Value& operand, bool is_weight) {
  if (!is_weight) {
    return operand.constant && (NeedsWideOp(rewriter, operand) || IsBareThresholds(site, operand))
               ? 16
               : 0;
  }
  if (operand.encoding() == nullptr) return 0;
  return std::min(operand.encoding()->type().bits, WidestWeight(site.profile, site.node));
}

absl::Status MatchWidths(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Fact* fact = site.profile.Find(&Fact::activation_types);
  // An op that keeps its input's grid gets its conversion with any other change of grid.
  if (fact == nullptr || site.Find(&Fact::integer) == nullptr ||
      site.Find(&Fact::same_grid) != nullptr)
    return absl::OkStatus();
  const Graph& graph = site.graph;
  const NodeId id = site.id;
  Node node = graph.node(id);
  std::vector<ValueId*> activations;
  const bool must_widen = violation.fact != nullptr && violation.fact->widen;
  int widest = must_widen ? 16 : 0;
  for (const Role role : {Role::kData, Role::kWeight}) {
    for (const Use use : site.ops.FloatOperands(graph, id, role)) {
      const Value& operand = site.Input(use.operand);
      const bool is_weight =
          role == Role::kWeight || site.ComputedWeightFact(use.operand) != nullptr;
      widest = std::max(widest, BitsAskedBy(rewriter, site, operand, is_weight));
      if (!is_weight && !operand.constant) activations.push_back(&node.operands[use.operand]);
    }
  }
  const size_t inputs = activations.size();
  for (ValueId& output : node.outputs) {
    if (output != ValueId::kNone && graph.value(output).is_float()) activations.push_back(&output);
  }
  int narrowest = std::numeric_limits<int>::max();
  for (const ValueId* activation : activations) {
    narrowest = std::min(narrowest, BitsOf(graph.value(*activation)));
    widest = std::max(widest, BitsOf(graph.value(*activation)));
  }
  if (narrowest == 0 || narrowest >= widest ||
      std::ranges::count(*fact->activation_types, widest, &CodeType::bits) == 0)
    return absl::OkStatus();

  Edit edit = rewriter.Begin(
      EditClass::kRegrid, "ran an op of mixed widths at the widest, between explicit conversions");
  edit.Cite(must_widen ? *violation.fact : *fact);
  edit.Remove(id);
  for (size_t i = 0; i < activations.size(); ++i) {
    const ValueId narrow = *activations[i];
    const Value& value = graph.value(narrow);
    if (BitsOf(value) == widest) continue;
    ABSL_ASSIGN_OR_RETURN(QuantState state, Refined(value, widest));
    const ValueId wide = *activations[i] =
        edit.Declare(value.name + "_wide", value.type, std::move(state));
    edit.Define(
        {std::string(kRequantize), {i < inputs ? narrow : wide}, {i < inputs ? wide : narrow}});
  }
  edit.Define(std::move(node));
  return rewriter.Commit(std::move(edit));
}

}  // namespace

Legalisation MixedWidths() {
  return {
      {{"mixed-types", FindMixedTypes},
       {.name = "constant-on-shared-grid", .hazard = HasConstantOnSharedGrid},
       {.name = "two-computed-operands", .hazard = ReadsTwoComputedTensors}},
      Remedy{"match-widths",
             "Runs an op whose tensors differ in width at the widest, between explicit conversions",
             {"grids", "mixed-types", "forms", kAnyHazard},
             {},
             MatchWidths,
             nullptr,
             /*for_each_violation=*/true}};
}

}  // namespace qconv
