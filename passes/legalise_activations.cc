#include <algorithm>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "converter/quant/grids.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// Whether the value exists only to hand its readers a second operand in the type that they want.
bool IsConvertedWeight(const Rewriter& rewriter, const Value& value) {
  const Graph& graph = rewriter.graph();
  return value.producer != NodeId::kNone && graph.node(value.producer).Is(kRequantize) &&
         !value.is_output && std::ranges::all_of(value.uses, [&](Use use) {
           const Fact* fact = ComputedWeightFact(rewriter.profile(), rewriter.ops(), graph, use);
           return fact && TakesComputedWeight(*fact->weights, *value.encoding());
         });
}

// The wider type has codes beyond the old ends, which a Clip keeps out.
absl::Status Widen(Rewriter& rewriter, const Fact& fact, ValueId id, CodeType type) {
  const Value& value = rewriter.graph().value(id);
  ABSL_ASSIGN_OR_RETURN(const Encoding wide, WidenedGrid(*value.encoding(), type));
  const QuantState copy =
      QuantState::On(wide, Origin::kCopied, "a narrower grid, in a type that the target has");
  Edit edit =
      rewriter.Begin(EditClass::kExact, "stored an activation in a wider type, behind a Clip");
  edit.Cite(fact);
  edit.SetState(id, value.quant.Restated(wide));
  SpellOutClamp(edit, rewriter.graph(), id, "_wide", copy);
  return rewriter.Commit(std::move(edit));
}

absl::Status Legalise(Rewriter& rewriter, const Fact& fact, ValueId id) {
  const Value& value = rewriter.graph().value(id);
  const Encoding& grid = *value.encoding();
  std::optional<CodeType> nearest;
  for (const CodeType type : *fact.activation_types) {
    if (type.bits >= grid.type().bits && (!nearest || type.bits < nearest->bits)) nearest = type;
  }
  if (nearest && nearest->bits > grid.type().bits) return Widen(rewriter, fact, id, *nearest);
  Edit edit =
      nearest ? rewriter.Begin(EditClass::kExact,
                               "renumbered an activation's codes to the sign that the target wants")
              : rewriter.Begin(EditClass::kUnround,
                               "dropped an encoding that is wider than any of the target's");
  edit.Cite(fact);
  if (nearest) {
    edit.SetState(id, value.quant.Restated(grid.WithSign(nearest->is_signed)));
  } else {
    edit.DropEncoding(id, "the target has no activations this wide");
  }
  return rewriter.Commit(std::move(edit));
}

}  // namespace

absl::Status LegaliseActivations(Rewriter& rewriter) {
  const Fact* fact = rewriter.profile().Find(&Fact::activation_types);
  if (fact == nullptr) return absl::OkStatus();
  for (const ValueId id : rewriter.graph().Values()) {
    const Value& value = rewriter.graph().value(id);
    const Encoding* grid = value.encoding();
    if (value.constant || grid == nullptr || !grid->per_tensor()) continue;
    if (absl::c_linear_search(*fact->activation_types, grid->type()) ||
        IsConvertedWeight(rewriter, value)) {
      continue;
    }
    ABSL_RETURN_IF_ERROR(Legalise(rewriter, *fact, id));
  }
  return absl::OkStatus();
}

}  // namespace qconv
