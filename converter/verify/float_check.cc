#include "converter/verify/float_check.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_format.h"
#include "converter/base/text.h"
#include "converter/verify/ruined_weights.h"

namespace qconv {
namespace {

// Where the float model gives NaN, as in a row that is masked entirely, there is no right answer.
Tensor WhereKnown(const Tensor& reference, const Tensor& actual) {
  const auto is_nan = [](float x) { return std::isnan(x); };
  if (reference.dtype() != DType::kFloat32 || reference.shape() != actual.shape() ||
      std::ranges::none_of(reference.elements<float>(), is_nan))
    return actual;
  std::vector<double> numbers = actual.ToDoubles();
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (is_nan(reference.elements<float>()[i])) numbers[i] = reference.elements<float>()[i];
  }
  return Tensor::FromDoubles(DType::kFloat32, actual.shape(), numbers);
}

}  // namespace

// A weight that the graph merely moves about is too large to hold twice, and FindRuinedWeights sees
// it.
FloatCheck::FloatCheck(const Graph& floats, const Graph& input, Verification& result)
    : float_graph_(floats), input_(input), result_(result) {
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
  ABSL_ASSIGN_OR_RETURN(floats_,
                        LazyRun::Start(trial, float_graph_, Mode::kFloat, {}, is_measured));
  return absl::OkStatus();
}

void FloatCheck::Observe(const Value& value, const Tensor& simulated, bool is_made_up) {
  if (!measured_.contains(value.name)) return;
  const std::optional<Tensor> reference = floats_->Find(value.name);
  if (!value.is_output) floats_->Forget(value.name);
  if (reference && value.is_float() && !is_made_up)
    meters_[value.name].Add(*reference, WhereKnown(*reference, simulated));
}

void FloatCheck::MeasureWritten(const Value& output, const Tensor& simulated,
                                const Tensor& written) {
  const std::optional<Tensor> reference = floats_->Find(output.name);
  if (!reference) return;
  OutputResult& result = result_.outputs[output.name];
  result.is_float = output.is_float();
  result.against_simulation.Add(simulated, written);
  result.against_float.Add(*reference, WhereKnown(*reference, written));
}

void FloatCheck::Finish() {
  // Across an op that was not run, an end-to-end figure would compare made-up numbers.
  if (result_.unchecked.size() > 0) result_.outputs = {};
  const auto lower = [](std::optional<double>& worst, const NoiseMeter& meter) {
    worst = std::min(worst.value_or(Interval::kInfinity), meter.decibels());
  };
  for (const ValueId id : input_.outputs()) {
    if (const NoiseMeter* meter = meters_.Find(input_.value(id).name))
      lower(result_.simulation_vs_float_db, *meter);
  }
  const auto first = std::ranges::find_if(
      meters_, [](const auto& row) { return row.second.decibels() < kRuinedBelowDecibels; });
  bool is_refused = false;
  for (const auto& [name, output] : result_.outputs) {
    lower(result_.written_vs_simulation_db, output.against_simulation);
    const double decibels = output.against_float.decibels();
    if (result_.seeded || !output.is_float || decibels >= kRuinedBelowDecibels) continue;
    is_refused = true;
    const bool is_inherited = first != meters_.end();
    result_.diagnostics.push_back(
        {Code::kSimulationFarFromFloat, is_inherited ? first->first : name,
         absl::StrFormat("on your samples, the output %s is only %.1f dB from float%s",
                         Quoted(name), decibels,
                         is_inherited ? "; the loss starts here, before any rewrite" : ""),
         "check this tensor's range and the entries before it, and that the samples are scaled as "
         "in calibration; `qconv compare` shows each tensor",
         Severity::kError});
  }
  if (is_refused ||
      result_.simulation_vs_float_db.value_or(Interval::kInfinity) >= kRuinedBelowDecibels)
    return;
  result_.diagnostics.push_back({Code::kSimulationFarFromFloat, first->first,
                                 absl::StrFormat("before any rewrite, the quantized model's output "
                                                 "is only %.1f dB from float; the loss starts here",
                                                 *result_.simulation_vs_float_db),
                                 result_.seeded
                                     ? "seeded inputs are unlike real ones, so repeat with "
                                       "--inputs; if it stays, check this tensor's range"
                                     : "check this tensor's range and the entries before it"});
}

}  // namespace qconv
