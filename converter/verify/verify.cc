#include "converter/verify/verify.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/bind/bind.h"
#include "converter/bind/lift.h"
#include "converter/formats/onnx_reader.h"
#include "converter/ops/qdq.h"
#include "converter/verify/file_check.h"
#include "converter/verify/float_check.h"
#include "converter/verify/reference.h"
#include "converter/verify/rewrite_check.h"
#include "converter/verify/seeding.h"

namespace qconv {
namespace {

// Where the file takes or gives codes and `final` real numbers, the file's own Q and DQ nodes say
// what the codes mean. They become that tensor's grid, which is then checked like any other.
absl::Status ReadCodesAsReals(const Graph& final, Graph& written) {
  for (const ValueId id : written.Values()) {
    const Value& codes = written.value(id);
    const ValueId twin = final.Find(codes.name);
    if (!(codes.is_input || codes.is_output) || codes.is_float() || twin == ValueId::kNone ||
        !final.value(twin).is_float()) {
      continue;
    }
    std::set<NodeId> borders = {codes.producer};
    for (const Use use : codes.uses) borders.insert(use.node);
    borders.erase(NodeId::kNone);
    for (const NodeId border : borders) {
      const Node node = written.node(border);
      if (!IsQdq(node)) return ModelFault(written.Describe(node), " works on bare codes");
      ABSL_ASSIGN_OR_RETURN(const Encoding grid, GridOfQdq(written, node));
      written.RemoveNode(border);
      written.AddNode({std::string(kRequantize), {node.input(0)}, node.outputs});
      written.SetState(id, QuantState::On(grid, Origin::kLifted, ""));
    }
    written.SetType(id, {DType::kFloat32, codes.type.shape, codes.type.symbols});
  }
  return absl::OkStatus();
}

absl::StatusOr<Graph> ReadBack(const VerifyRequest& request) {
  ABSL_ASSIGN_OR_RETURN(LoadedModel written, ReadOnnx(request.written_path));
  std::vector<InputEntry> entries;
  ABSL_RETURN_IF_ERROR(LiftQdq(request.ops, written.model.graph, entries));
  ABSL_RETURN_IF_ERROR(ReadCodesAsReals(request.final, written.model.graph));
  if (!request.written_encodings_path.empty()) {
    ABSL_ASSIGN_OR_RETURN(const EncodingsFile file, ReadEncodings(request.written_encodings_path));
    ABSL_RETURN_IF_ERROR(
        BindEntries(file.entries, request.ops, written.model.graph, entries, written.diagnostics));
  }
  return std::move(written.model.graph);
}

std::map<ValueId, Assumption> AssumptionsOf(const Journal& journal) {
  std::map<ValueId, Assumption> assumptions;
  for (const EditRecord& edit : journal.edits) {
    for (const Assumption& assumption : edit.assumptions)
      assumptions.emplace(assumption.value, assumption);
  }
  return assumptions;
}

Tensors SeededInputs(const VerifyRequest& request) {
  const std::map<ValueId, Assumption> assumptions = AssumptionsOf(request.journal);
  Tensors inputs;
  for (const ValueId id : request.final.inputs()) {
    // A given grid says best where the real inputs lie.
    const Graph& graph = request.input.value(id).encoding() ? request.input : request.final;
    inputs.push_back(assumptions.contains(id)
                         ? SeededSwitches(graph, request.ops, id, assumptions.at(id).others.lo)
                         : SeededTensor(graph, request.ops, id));
  }
  return inputs;
}

// Returns whether the sample keeps them all.
bool CheckAssumptions(const VerifyRequest& request, const Outcome& simulated,
                      Verification& result) {
  constexpr double kRoundingOfOne = 0.01;
  for (const auto& [id, assumption] : AssumptionsOf(request.journal)) {
    const Tensor* tensor =
        request.input.contains(id) ? simulated.Find(request.input.value(id).name) : nullptr;
    for (const double x : tensor ? tensor->ToDoubles() : std::vector<double>()) {
      if (x == 0 || assumption.others.Widened(kRoundingOfOne).Contains(x) ||
          (std::isinf(x) && assumption.others.lo < assumption.others.hi))
        continue;
      result.failures.push_back(
          {Check::kRewrites, request.input.value(id).name,
           absl::StrCat("a rewrite assumed that it holds ", assumption.ToString(),
                        ", but it holds ", x),
           result.seeded ? "seeded samples do not suit this model; give real ones with --inputs"
                         : "correct the samples, or feed the model a float mask and convert "
                           "without --repair"});
      return false;
    }
  }
  return true;
}

void Conclude(Verification& result) {
  for (const Failure& failure : result.failures) {
    result.diagnostics.push_back(
        {Code::kVerificationDiffers, failure.tensor, failure.cause, failure.remedy});
  }
  if (result.unchecked.size() > 0) {
    const auto& [tensor, note] = *result.unchecked.begin();
    result.diagnostics.push_back(
        {Code::kNotChecked, tensor,
         absl::StrCat(Counted(result.unchecked.size(), "op was", "ops were"),
                      " not checked, first this ", note.op, ": ", note.reason),
         "compare the output with the simulation yourself, or give --inputs if seeded ones do not "
         "suit"});
  }
  const bool identical =
      result.written_vs_simulation_db.value_or(Interval::kInfinity) == Interval::kInfinity &&
      std::ranges::all_of(result.layers,
                          [](const auto& row) { return row.second.own_steps == 0; }) &&
      std::ranges::all_of(result.regions,
                          [](const auto& row) { return row.second.actual_steps == 0; });
  if (!result.failures.empty()) {
    result.verdict = Verdict::kDiffers;
  } else if (result.unchecked.size() == 0) {
    result.verdict = identical ? Verdict::kIdentical : Verdict::kWithinTolerance;
  }
}

absl::Status RunChecks(const VerifyRequest& request, const Graph& written, Verification& result) {
  FileCheck file(request.final, written, result);
  const Graph source = Restored(request.source, request.journal);
  const Graph reference = ReferenceGraph(request.input, request.final, request.journal);
  RewriteCheck rewrites(reference, request.final, request.journal, request.entries, result);
  FloatCheck floats(source, reference, result);
  if (!file.CompareStructure()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(rewrites.CheckConstants());

  ThreadPool pool(request.threads);
  std::map<std::string, NoiseMeter> end_to_end;
  result.seeded = request.samples.empty();
  for (const Tensors& sample :
       result.seeded ? std::vector<Tensors>{SeededInputs(request)} : request.samples) {
    request.progress("verifying", result.samples++, std::ssize(request.samples));
    const Trial trial(request.final, request.ops, pool, request.ties, sample);
    ABSL_ASSIGN_OR_RETURN(const Outcome integers, file.Run(trial));
    ABSL_ASSIGN_OR_RETURN(const Outcome simulated, trial.Run(reference, Mode::kSimulated));
    if (!CheckAssumptions(request, simulated, result)) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(rewrites.Run(trial, simulated));
    ABSL_RETURN_IF_ERROR(floats.Run(trial, simulated));
    for (const ValueId id : request.final.outputs()) {
      const std::string& name = request.final.value(id).name;
      if (simulated.Find(name) && integers.Find(name)) {
        end_to_end[name].Add(*simulated.Find(name), *integers.Find(name));
      }
    }
  }
  // Across an op that was not run, an end-to-end figure would compare made-up numbers.
  if (result.unchecked.size() > 0) end_to_end.clear();
  for (const auto& [name, meter] : end_to_end) {
    result.written_vs_simulation_db =
        std::min(result.written_vs_simulation_db.value_or(Interval::kInfinity), meter.decibels());
  }
  file.Finish();
  rewrites.Finish();
  return floats.Finish();
}

}  // namespace

absl::StatusOr<Verification> Verify(const VerifyRequest& request) {
  Verification result;
  const absl::StatusOr<Graph> written = ReadBack(request);
  if (written.ok()) {
    ABSL_RETURN_IF_ERROR(RunChecks(request, *written, result));
  } else {
    result.failures.push_back(
        {Check::kWrittenFile, "",
         absl::StrCat("the written file cannot be read back: ", written.status().message())});
  }
  Conclude(result);
  return result;
}

Verification Unverified(const Graph& final, const std::string& reason) {
  Verification result;
  for (const NodeId id : final.Nodes()) {
    result.unchecked[final.NameOf(id)] = {final.node(id).op, reason};
  }
  return result;
}

}  // namespace qconv
