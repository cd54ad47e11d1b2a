#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/operand_grids.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// Every number of the grid, and finer steps between them.
absl::StatusOr<QuantState> Refined(const Value& value, int bits) {
  const Encoding& grid = *value.encoding();
  const int extra = bits - grid.type().bits;
  ABSL_ASSIGN_OR_RETURN(
      const Encoding fine,
      Encoding::PerTensor({bits, grid.type().is_signed}, std::ldexp(grid.scale(), -extra),
                          grid.zero_point() * (int64_t{1} << extra)));
  return QuantState::On(fine, value.quant.quantized()->Passed(Origin::kDerived),
                        absl::StrCat("the grid of '", value.name, "', with finer steps"));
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

absl::Status MatchWidthsAt(Rewriter& rewriter, const Fact& fact, NodeId id) {
  const Graph& graph = rewriter.graph();
  Node node = graph.node(id);
  std::vector<ValueId*> activations;
  int widest = 0;
  for (const Role role : {Role::kData, Role::kWeight}) {
    for (const Use use : rewriter.ops().FloatOperands(graph, id, role)) {
      const Value& operand = graph.value(node.operands[use.operand]);
      const bool is_weight =
          role == Role::kWeight ||
          ComputedWeightFact(rewriter.profile(), rewriter.ops(), graph, use) != nullptr;
      if (is_weight && operand.encoding() != nullptr) {
        widest = std::max(widest, std::min(operand.encoding()->type().bits,
                                           WidestWeight(rewriter.profile(), node)));
      }
      if (!is_weight && operand.constant && NeedsWideOp(rewriter, operand))
        widest = std::max(widest, 16);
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
      std::ranges::count(*fact.activation_types, widest, &CodeType::bits) == 0)
    return absl::OkStatus();

  Edit edit = rewriter.Begin(
      EditClass::kRegrid, "ran an op of mixed widths at the widest, between explicit conversions");
  edit.Cite(fact);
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

// An op whose tensors differ in width would run in float. Every tensor keeps the width it was
// given.
absl::Status MatchWidths(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Profile& profile = rewriter.profile();
  const Fact* fact = profile.Find(&Fact::activation_types);
  return ForEachNode(graph, [&](NodeId id) {
    const Node& node = graph.node(id);
    // An op that keeps its input's grid gets its conversion with any other change of grid.
    const bool applies = fact != nullptr && node.domain.empty() &&
                         profile.Find(&Fact::integer, node.op) != nullptr &&
                         profile.Find(&Fact::same_grid, node.op) == nullptr;
    return applies ? MatchWidthsAt(rewriter, *fact, id) : absl::OkStatus();
  });
}

}  // namespace qconv
