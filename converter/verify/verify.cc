#include "converter/verify/verify.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/verify/file_check.h"
#include "converter/verify/float_check.h"
#include "converter/verify/lockstep.h"
#include "converter/verify/reference.h"
#include "converter/verify/regions.h"
#include "converter/verify/rewrite_check.h"
#include "converter/verify/seeding.h"

namespace qconv {
namespace {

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

// The failure, if the tensor breaks the assumption.
std::optional<Failure> Breach(const Assumption& assumption, const Value& value,
                              const Tensor& tensor, bool seeded) {
  constexpr double kRoundingOfOne = 0.01;
  for (const double x : tensor.ToDoubles()) {
    if (x == 0 || assumption.others.Widened(kRoundingOfOne).Contains(x) ||
        (std::isinf(x) && assumption.others.lo < assumption.others.hi))
      continue;
    return Failure{Check::kRewrites, value.name,
                   absl::StrCat("a rewrite assumed that it holds ", assumption.ToString(),
                                ", but it holds ", x),
                   seeded ? "seeded samples do not suit this model; give real ones with --inputs"
                          : "correct the samples, or feed the model a float mask and convert "
                            "without --repair"};
  }
  return std::nullopt;
}

// With edits of plugins in the journal, a failure need not be qconv's. The first few say whose.
void BlamePlugins(const VerifyRequest& request, std::vector<Failure>& failures) {
  constexpr int kMostTraced = 16;
  const std::set<std::string> all = PluginAuthors(request.journal.edits);
  if (all.empty() || failures.empty()) return;
  const Regions regions(request.input, request.final, request.journal);
  int traced = 0;
  for (Failure& failure : failures) {
    if (failure.remedy != Failure{}.remedy) continue;
    const ValueId id = request.final.Find(failure.tensor);
    const std::set<std::string> authors = id == ValueId::kNone || ++traced > kMostTraced
                                              ? std::set<std::string>()
                                              : regions.PluginsBehind(id, request.journal);
    if (authors.empty()) {
      failure.remedy = absl::StrCat("convert without ", absl::StrJoin(all, " and "),
                                    "; if it still differs, ", failure.remedy);
    } else {
      absl::StrAppend(&failure.cause, "; it was rewritten by ", absl::StrJoin(authors, " and "));
      failure.remedy = "correct the plugin, or leave that part of it out with --disable-pass";
    }
  }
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

// The three checks, on one sample after another.
class Checks {
 public:
  Checks(const VerifyRequest& request, const Graph& written, Verification& result)
      : request_(request),
        result_(result),
        assumptions_(AssumptionsOf(request.journal)),
        source_(Restored(request.source, request.journal)),
        reference_(ReferenceGraph(request.input, request.final, request.journal)),
        file_(request.final, written, result),
        rewrites_(reference_, request.final, request.journal, request.entries, result),
        floats_(source_, reference_, result),
        pool_(request.threads) {}

  absl::Status Run() {
    if (!file_.CompareStructure()) return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(rewrites_.CheckConstants());
    result_.seeded = request_.samples.empty();
    for (const Tensors& sample :
         result_.seeded ? std::vector<Tensors>{SeededInputs(request_)} : request_.samples) {
      ABSL_RETURN_IF_ERROR(RunSample({request_.final, request_.ops, pool_, request_.ties, sample}));
      ++result_.samples;
      if (!breach_) continue;
      result_.failures.push_back(*breach_);
      return absl::OkStatus();
    }
    // Across an op that was not run, an end-to-end figure would compare made-up numbers.
    if (result_.unchecked.size() > 0) end_to_end_.clear();
    for (const auto& [name, meter] : end_to_end_) {
      result_.written_vs_simulation_db = std::min(
          result_.written_vs_simulation_db.value_or(Interval::kInfinity), meter.decibels());
    }
    file_.Finish();
    rewrites_.Finish();
    return floats_.Finish(pool_);
  }

 private:
  absl::Status RunSample(const Trial& trial) {
    Lockstep runs(trial);
    LazyRun* simulated = nullptr;
    const auto observe = [&](const Value& value, const Tensor& tensor) {
      CheckAssumption(value, tensor);
      floats_.Observe(value, tensor,
                      !value.is_input && simulated->outcome().unrunnable.contains(value.producer));
      return std::nullopt;
    };
    ABSL_RETURN_IF_ERROR(file_.Begin(runs));
    ABSL_RETURN_IF_ERROR(floats_.Begin(trial));
    ABSL_ASSIGN_OR_RETURN(simulated, runs.Add(reference_, Mode::kSimulated, {.observe = observe}));
    ABSL_RETURN_IF_ERROR(rewrites_.Begin(runs, *simulated));
    const int64_t layers = std::ssize(request_.final.Nodes());
    const int64_t samples = std::max<int64_t>(std::ssize(request_.samples), 1);
    int64_t layer = 0;
    runs.Walk([&](ValueId id) {
      request_.progress("verifying", result_.samples * layers + std::min(layer++, layers - 1),
                        samples * layers);
      file_.Visit(id);
      rewrites_.Visit(id);
      if (request_.final.value(id).is_output)
        MeasureOutput(request_.final.value(id).name, *simulated);
    });
    file_.End();
    floats_.End();
    if (!breach_) rewrites_.End();
    return absl::OkStatus();
  }

  void CheckAssumption(const Value& value, const Tensor& tensor) {
    const auto found = assumptions_.find(reference_.Find(value.name));
    if (!breach_ && found != assumptions_.end())
      breach_ = Breach(found->second, value, tensor, result_.seeded);
  }

  void MeasureOutput(const std::string& name, LazyRun& simulated) {
    const std::optional<Tensor> expected = simulated.Find(name);
    const std::optional<Tensor> found = file_.unguided().Find(name);
    if (expected && found) end_to_end_[name].Add(*expected, *found);
  }

  const VerifyRequest& request_;
  Verification& result_;
  std::map<ValueId, Assumption> assumptions_;
  Graph source_;
  Graph reference_;
  FileCheck file_;
  RewriteCheck rewrites_;
  FloatCheck floats_;
  ThreadPool pool_;
  std::optional<Failure> breach_;
  std::map<std::string, NoiseMeter> end_to_end_;
};

}  // namespace

absl::StatusOr<Verification> Verify(const VerifyRequest& request) {
  for (const Graph* graph : {&request.input, &request.final}) {
    const absl::Status runnable = CheckComputedSizes(*graph);
    if (runnable.ok()) continue;
    Verification skipped = Unverified(request.final, std::string(runnable.message()));
    Conclude(skipped);
    return skipped;
  }
  Verification result;
  const absl::StatusOr<Graph> written = ReadBack(request.written, request.final, request.ops);
  if (written.ok()) {
    ABSL_RETURN_IF_ERROR(Checks(request, *written, result).Run());
  } else {
    result.failures.push_back(
        {Check::kWrittenFile, "",
         absl::StrCat("the written file cannot be read back: ", written.status().message())});
  }
  BlamePlugins(request, result.failures);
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
