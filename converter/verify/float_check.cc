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

// A weight that the graph merely moves about is too large to hold twice, and CheckWeights sees it.
FloatCheck::FloatCheck(const Graph& source, const Graph& input, Verification& result)
    : source_(source), input_(input), result_(result) {
  for (const ValueId id : input.inputs()) measured_.insert(input.value(id).name);
  const auto varies = [&](ValueId id) {
    return id != ValueId::kNone && measured_.contains(input.value(id).name);
  };
  for (const NodeId id : input.Nodes()) {
    const bool reads_inputs = std::ranges::any_of(input.node(id).operands, varies);
    for (const ValueId output : input.node(id).outputs) {
      if (output != ValueId::kNone && (reads_inputs || input.value(output).is_output))
        measured_.insert(input.value(output).name);
    }
  }
}

absl::Status FloatCheck::Begin(const Trial& trial) {
  const auto is_measured = [this](const Value& value) { return measured_.contains(value.name); };
  ABSL_ASSIGN_OR_RETURN(floats_, LazyRun::Start(trial, source_, Mode::kFloat, {}, is_measured));
  return absl::OkStatus();
}

void FloatCheck::Observe(const Value& value, const Tensor& simulated, bool is_made_up) {
  if (!measured_.contains(value.name)) return;
  const std::optional<Tensor> reference = floats_->Find(value.name);
  floats_->Forget(value.name);
  if (reference && value.is_float() && !is_made_up) meters_[value.name].Add(*reference, simulated);
}

// This needs no samples, so it holds even where seeded ones are unlike real data.
absl::Status FloatCheck::CheckWeights(ThreadPool& pool) {
  for (const ValueId id : input_.Values()) {
    const Value& value = input_.value(id);
    const Constant* constant = input_.ConstantBehind(id);
    const Encoding* grid = value.encoding();
    if (constant == nullptr || grid == nullptr || constant->size() < 2 || grid->type().bits < 4) {
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(const Tensor numbers, constant->Materialize(&pool));
    NoiseMeter meter;
    meter.Add(numbers, Snap(numbers, *grid, &pool));
    if (meter.decibels() >= kRuinedDecibels) continue;
    result_.diagnostics.push_back(
        {Code::kSimulationFarFromFloat, value.name,
         absl::StrFormat("its own encoding leaves this constant only %.1f dB", meter.decibels()),
         "check the entry's offset and axis, and that the model and the encodings come from one "
         "export"});
  }
  return absl::OkStatus();
}

absl::Status FloatCheck::Finish(ThreadPool& pool) {
  ABSL_RETURN_IF_ERROR(CheckWeights(pool));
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
