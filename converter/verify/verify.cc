#include "converter/verify/verify.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/bind/lift.h"
#include "converter/formats/onnx_reader.h"
#include "converter/verify/file_check.h"
#include "converter/verify/float_check.h"
#include "converter/verify/rewrite_check.h"
#include "converter/verify/seeding.h"

namespace qconv {
namespace {

absl::StatusOr<Graph> ReadBack(const std::string& path, const OpRegistry& ops) {
  ABSL_ASSIGN_OR_RETURN(LoadedModel written, ReadOnnx(path));
  std::vector<InputEntry> entries;
  ABSL_RETURN_IF_ERROR(LiftQdq(ops, written.model.graph, entries));
  return std::move(written.model.graph);
}

Tensors SeededInputs(const VerifyRequest& request) {
  Tensors inputs;
  for (const ValueId id : request.final.inputs()) {
    // A given grid says best where the real inputs lie.
    inputs.push_back(SeededTensor(
        request.input.value(id).encoding() ? request.input : request.final, request.ops, id));
  }
  return inputs;
}

void Conclude(Verification& result) {
  for (const Failure& failure : result.failures) {
    result.diagnostics.push_back(
        {Code::kVerificationDiffers, failure.tensor, failure.cause,
         "this is a fault of qconv; please report it with the model and the encodings"});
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
  RewriteCheck rewrites(request.input, request.final, request.journal, request.entries, result);
  FloatCheck floats(request.source, request.input, result);
  if (!file.CompareStructure()) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(rewrites.CheckConstants());

  ThreadPool pool(request.threads);
  std::map<std::string, NoiseMeter> end_to_end;
  result.seeded = request.samples.empty();
  for (const Tensors& sample :
       result.seeded ? std::vector<Tensors>{SeededInputs(request)} : request.samples) {
    ++result.samples;
    const Trial trial(request.final, request.ops, pool, request.ties, sample);
    ABSL_ASSIGN_OR_RETURN(const Outcome integers, file.Run(trial));
    ABSL_ASSIGN_OR_RETURN(const Outcome simulated, trial.Run(request.input, Mode::kSimulated));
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
  const absl::StatusOr<Graph> written = ReadBack(request.written_path, request.ops);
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
