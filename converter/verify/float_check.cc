#include "converter/verify/float_check.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_format.h"
#include "converter/base/text.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

// Sound 4-bit weights keep about 15 dB, and sound models more than this at their outputs.
constexpr double kRuinedDecibels = 6;

}  // namespace

absl::Status FloatCheck::Run(const Trial& trial, const Outcome& simulated) {
  ABSL_ASSIGN_OR_RETURN(const Outcome floats, trial.Run(source_, Mode::kFloat));
  const auto measure = [&](ValueId id) {
    if (id == ValueId::kNone || !input_.value(id).is_float()) return;
    const std::string& name = input_.value(id).name;
    const Tensor* reference = floats.Find(name);
    const Tensor* rounded = simulated.Find(name);
    if (reference && rounded) meters_[name].Add(*reference, *rounded);
  };
  std::ranges::for_each(input_.inputs(), measure);
  for (const NodeId id : input_.Nodes()) {
    if (!simulated.unrunnable.contains(id)) std::ranges::for_each(input_.node(id).outputs, measure);
  }
  return absl::OkStatus();
}

// This needs no samples, so it holds even where seeded ones are unlike real data.
absl::Status FloatCheck::CheckWeights() {
  for (const ValueId id : input_.Values()) {
    const Value& value = input_.value(id);
    const Constant* constant = input_.ConstantBehind(id);
    const Encoding* grid = value.encoding();
    if (constant == nullptr || grid == nullptr || constant->size() < 2 || grid->type().bits < 4) {
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(const Tensor numbers, constant->Materialize());
    NoiseMeter meter;
    meter.Add(numbers, Snap(numbers, *grid));
    if (meter.decibels() >= kRuinedDecibels) continue;
    result_.diagnostics.push_back(
        {Code::kSimulationFarFromFloat, value.name,
         absl::StrFormat("its own encoding leaves this constant only %.1f dB", meter.decibels()),
         "check the entry's offset and axis, and that the model and the encodings come from one "
         "export"});
  }
  return absl::OkStatus();
}

absl::Status FloatCheck::Finish() {
  ABSL_RETURN_IF_ERROR(CheckWeights());
  for (const ValueId id : input_.outputs()) {
    const std::string& name = input_.value(id).name;
    if (!meters_.contains(name)) continue;
    result_.simulation_vs_float_db = std::min(
        result_.simulation_vs_float_db.value_or(Interval::kInfinity), meters_[name].decibels());
  }
  if (result_.simulation_vs_float_db.value_or(Interval::kInfinity) >= kRuinedDecibels) {
    return absl::OkStatus();
  }
  const auto first = std::ranges::find_if(
      meters_, [](const auto& row) { return row.second.decibels() < kRuinedDecibels; });
  result_.diagnostics.push_back({Code::kSimulationFarFromFloat, first->first,
                                 absl::StrFormat("before any rewrite, the quantized model's output "
                                                 "is only %.1f dB from float; the loss starts here",
                                                 *result_.simulation_vs_float_db),
                                 result_.seeded
                                     ? "seeded inputs are unlike real ones, so repeat with "
                                       "--inputs; if it stays, check this tensor's range"
                                     : "check this tensor's range and the entries before it"});
  return absl::OkStatus();
}

}  // namespace qconv
