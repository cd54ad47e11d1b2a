#include "converter/verify/file_check.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace qconv {
namespace {

// The simulation rounds a float32 result and the kernel an exact one, so a near tie can go either
// way.
constexpr double kToleranceSteps = 1;

std::vector<std::string> NamesOf(const Graph& graph, const std::vector<ValueId>& ids) {
  std::vector<std::string> names;
  names.reserve(ids.size());
  for (const ValueId id : ids) names.push_back(graph.value(id).name);
  return names;
}

// Float32 cannot hold every number of a grid. Where an op takes small differences of large numbers,
// as a Softmax does in a masked row, that alone moves the simulation by many steps.
double StepsFromExact(const Trial& trial, NodeId id, size_t output, const Outcome& simulated,
                      const Tensor& own, double step) {
  const absl::StatusOr<Tensors> exact = trial.RunInDoubles(id, simulated);
  return exact.ok() ? StepsApart((*exact)[output], own, step)
                    : std::numeric_limits<double>::infinity();
}

}  // namespace

void FileCheck::Fail(const std::string& tensor, std::string cause) {
  result_.failures.push_back({Check::kWrittenFile, tensor, std::move(cause)});
}

bool FileCheck::CompareStructure() {
  if (NamesOf(final_, final_.inputs()) != NamesOf(written_, written_.inputs()) ||
      NamesOf(final_, final_.outputs()) != NamesOf(written_, written_.outputs())) {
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

absl::StatusOr<Outcome> FileCheck::Run(const Trial& trial) {
  ABSL_ASSIGN_OR_RETURN(const Outcome simulated, trial.Run(final_, Mode::kSimulated));
  const auto feed_simulated = [&](const Value& value, const Tensor& own) -> std::optional<Tensor> {
    const Tensor* reference = simulated.Find(value.name);
    return reference && reference->shape() == own.shape() ? std::optional<Tensor>(*reference)
                                                          : std::nullopt;
  };
  ABSL_ASSIGN_OR_RETURN(const Outcome guided,
                        trial.Run(written_, Mode::kInteger, {.observe = feed_simulated}));
  ABSL_ASSIGN_OR_RETURN(Outcome unguided, trial.Run(written_, Mode::kInteger));

  for (const auto& [graph, outcome] : {std::pair(&final_, &simulated), {&written_, &guided}}) {
    for (const auto& [id, reason] : outcome->unrunnable) {
      result_.unchecked[graph->NameOf(id)] = {graph->node(id).op, reason};
    }
  }
  for (const auto& [id, reason] : guided.fallbacks) {
    if (!guided.unrunnable.contains(id)) {
      result_.float_fallbacks[written_.NameOf(id)] = {written_.node(id).op, reason};
    }
  }
  for (const NodeId id : final_.Nodes()) {
    if (result_.unchecked.contains(final_.NameOf(id))) continue;
    for (size_t i = 0; i < final_.node(id).outputs.size(); ++i) {
      CompareOutput(trial, {simulated, guided, unguided}, id, i);
    }
  }
  return unguided;
}

void FileCheck::CompareOutput(const Trial& trial, const Runs& runs, NodeId id, size_t index) {
  const ValueId output = final_.node(id).outputs[index];
  if (output == ValueId::kNone) return;
  const Value& value = final_.value(output);
  const Tensor* reference = runs.simulated.Find(value.name);
  const Tensor* own = runs.guided.Find(value.name);
  if (reference == nullptr || own == nullptr) return;  // CompareStructure has reported it
  const double step = StepOf(*reference, value.encoding());
  double steps = StepsApart(*reference, *own, step);
  if (Exceeds(steps, kToleranceSteps) && value.encoding() != nullptr) {
    steps = std::min(steps, StepsFromExact(trial, id, index, runs.simulated, *own, step));
  }
  LayerResult& layer = result_.layers[value.name];
  layer.op = final_.node(id).op;
  layer.own_steps = std::max(layer.own_steps, steps);
  if (const Tensor* free = runs.unguided.Find(value.name)) {
    layer.cumulative_steps = std::max(layer.cumulative_steps, StepsApart(*reference, *free, step));
  }
  if (value.encoding()) {
    layer.saturated = std::max(layer.saturated, SaturatedShare(*reference, *value.encoding()));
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
