#include "converter/verify/file_check.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

// The simulation rounds a float32 result and the kernel an exact one, so a near tie can go either
// way.
constexpr double kToleranceSteps = 1;

}  // namespace

void FileCheck::Fail(const std::string& tensor, std::string cause) {
  result_.failures.push_back({Check::kWrittenFile, tensor, std::move(cause)});
}

bool FileCheck::CompareStructure() {
  if (final_.NamesOf(final_.inputs()) != written_.NamesOf(written_.inputs()) ||
      final_.NamesOf(final_.outputs()) != written_.NamesOf(written_.outputs())) {
    Fail("", "the written file has other inputs or outputs");
    return false;
  }
  for (const ValueId id : final_.Values()) {
    const Value& value = final_.value(id);
    const Encoding* grid = value.encoding();
    // An opset may turn a plain constant into an attribute. An input that is unread, or is itself
    // an output, has no place for a Q.
    const bool has_no_pair =
        value.uses.empty() ? !value.is_output : value.is_input && value.is_output;
    if (value.producer == NodeId::kNone && (grid == nullptr || has_no_pair)) continue;
    const ValueId twin = written_.Find(value.name);
    if (twin == ValueId::kNone) {
      Fail(value.name, "it is missing from the written file");
      continue;
    }
    const QuantState& found = written_.value(twin).quant;
    if (grid && !(found.encoding() && found.encoding()->SameGrid(*grid))) {
      Fail(value.name, absl::StrCat("it should be {", grid->ToString(), "}, but is written as {",
                                    found.ToString(), "}"));
    }
  }
  return true;
}

absl::Status FileCheck::Begin(Lockstep& runs) {
  const auto feed_simulated = [this](const Value& value, const Tensor& own) {
    const std::optional<Tensor> reference = simulated_->Find(value.name);
    return reference && reference->shape() == own.shape() ? reference : std::nullopt;
  };
  trial_ = &runs.trial();
  ABSL_ASSIGN_OR_RETURN(simulated_, runs.Add(final_, Mode::kSimulated));
  ABSL_ASSIGN_OR_RETURN(guided_, runs.Add(written_, Mode::kInteger, {.observe = feed_simulated}));
  ABSL_ASSIGN_OR_RETURN(unguided_, runs.Add(written_, Mode::kInteger));
  return absl::OkStatus();
}

// From the simulation's operands, in float64.
absl::StatusOr<Tensors> FileCheck::RunInDoubles(const Node& node) const {
  const OpDef* def = trial_->ops.Find(node);
  if (def == nullptr || !def->eval) return Unsupported("it has no definition of its own");
  Tensors inputs;
  for (const ValueId operand : node.operands) {
    Tensor& input = inputs.emplace_back();
    if (operand == ValueId::kNone) continue;
    const Value& value = final_.value(operand);
    if (value.constant) {
      ABSL_ASSIGN_OR_RETURN(input, value.SimulatedConstant().Materialize());
    } else if (const std::optional<Tensor> traced = simulated_->Find(value.name)) {
      input = *traced;
    } else {
      return Unsupported("an operand was not computed");
    }
    if (!IsFloat(input.dtype())) continue;
    const Encoding* grid = value.encoding();
    input = grid != nullptr && grid->per_tensor()
                ? DequantizeToDoubles(Quantize(input, *grid), *grid)
                : input.Cast(DType::kFloat64);
  }
  return def->eval({node, inputs, trial_->pool});
}

// Float32 cannot hold every number of a grid. Where an op takes small differences of large numbers,
// as a Softmax does in a masked row, that alone moves the simulation by many steps.
double FileCheck::StepsFromExact(ValueId id, const Tensor& own, double step) const {
  const Node& node = *final_.ProducerOf(id);
  const absl::StatusOr<Tensors> exact = RunInDoubles(node);
  if (!exact.ok()) return Interval::kInfinity;
  const Tensor& reals = exact->at(std::ranges::find(node.outputs, id) - node.outputs.begin());
  return StepsApart(Snap(reals, *final_.value(id).encoding()), own, step);
}

void FileCheck::Visit(ValueId id) {
  const Value& value = final_.value(id);
  if (value.producer == NodeId::kNone) return;
  const std::optional<Tensor> reference = simulated_->Find(value.name);
  const std::optional<Tensor> own = guided_->Find(value.name);
  if (!reference || !own) return;  // it is missing or unrunnable, and is reported as that
  const double step = StepOf(*reference, value.encoding());
  LayerResult layer{final_.node(value.producer).op, StepsApart(*reference, *own, step)};
  if (Exceeds(layer.own_steps, kToleranceSteps) && value.encoding() != nullptr)
    layer.own_steps = std::min(layer.own_steps, StepsFromExact(id, *own, step));
  if (const std::optional<Tensor> free = unguided_->Find(value.name))
    layer.cumulative_steps = StepsApart(*reference, *free, step);
  if (value.encoding()) layer.saturated = SaturatedShare(*reference, *value.encoding());
  layers_.emplace_back(id, std::move(layer));
}

void FileCheck::End() {
  for (const LazyRun* run : {simulated_, guided_}) {
    for (const auto& [id, reason] : run->outcome().unrunnable) {
      result_.unchecked[run->graph().NameOf(id)] = {run->graph().node(id).op, reason};
    }
  }
  for (const auto& [id, reason] : guided_->fallbacks()) {
    if (!guided_->outcome().unrunnable.contains(id)) {
      result_.float_fallbacks[written_.NameOf(id)] = {written_.node(id).op, reason};
    }
  }
  for (const auto& [id, found] : std::exchange(layers_, {})) {
    if (result_.unchecked.contains(final_.NameOf(final_.value(id).producer))) continue;
    LayerResult& worst = result_.layers[final_.value(id).name];
    worst = {found.op, std::max(worst.own_steps, found.own_steps),
             std::max(worst.cumulative_steps, found.cumulative_steps),
             std::max(worst.saturated, found.saturated)};
  }
}

void FileCheck::Finish() {
  for (const auto& [tensor, layer] : result_.layers) {
    if (Exceeds(layer.own_steps, kToleranceSteps)) {
      Fail(tensor, absl::StrFormat(
                       "the written %s is %.3g steps from the simulation, given the same inputs",
                       layer.op, layer.own_steps));
    }
  }
}

}  // namespace qconv
