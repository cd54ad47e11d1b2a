#include "converter/verify/ruined_weights.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "converter/verify/difference.h"

namespace qconv {
namespace {

// AIMET's ranges are never narrower, so the weights of a dead layer all round to zero, at no cost.
constexpr double kDeadWeight = 1e-5;

// A constant that is only added or joined to an activation may be small beside it, and be lost
// without harm. One that multiplies, or that is looked up, decides the result.
bool DecidesResult(const Graph& graph, const OpRegistry& ops, ValueId id) {
  return std::ranges::any_of(graph.value(id).uses, [&](Use use) {
    const Node& reader = graph.node(use.node);
    if (ops.OnlyMoves(reader)) return DecidesResult(graph, ops, reader.output());
    const OpDef* def = ops.Find(reader);
    const Role role = def != nullptr ? def->RoleOf(use.operand) : Role::kData;
    const bool only_adds = reader.Is("Add") || reader.Is("Sub") || reader.Is("Sum") ||
                           (ops.FlowOf(reader) == Flow::kSelects && !reader.Is("Gather"));
    return role == Role::kWeight || (role == Role::kData && !only_adds);
  });
}

}  // namespace

absl::StatusOr<Diagnostics> FindRuinedWeights(const Graph& graph, const OpRegistry& ops,
                                              ThreadPool& pool) {
  Diagnostics found;
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    const Constant* constant = graph.ConstantBehind(id);
    const Encoding* grid = value.encoding();
    if (constant == nullptr || grid == nullptr || constant->size() < 2 || grid->type().bits < 4)
      continue;
    ABSL_ASSIGN_OR_RETURN(const Tensor numbers, constant->Materialize(&pool));
    NoiseMeter meter;
    meter.Add(numbers, Snap(numbers, *grid, &pool));
    if (meter.decibels() >= kRuinedBelowDecibels) continue;
    const bool refuses =
        DecidesResult(graph, ops, id) && ChannelRanges(numbers, {})[0].magnitude() > kDeadWeight;
    found.push_back(
        {Code::kSimulationFarFromFloat, value.name,
         absl::StrFormat("its own encoding leaves this constant only %.1f dB", meter.decibels()),
         "check the entry's offset and axis, and that the model and the encodings come from one "
         "export",
         refuses ? Severity::kError : Severity::kWarning});
  }
  return found;
}

}  // namespace qconv
