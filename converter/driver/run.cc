#include "converter/driver/run.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/driver/report/reports.h"
#include "converter/driver/report_files.h"
#include "converter/driver/rewritten.h"
#include "converter/exec/samples.h"
#include "converter/formats/npz.h"

namespace qconv {
namespace {

absl::StatusOr<NamedTensors> RunAll(Interpreter& interpreter, const Graph& graph,
                                    const Samples& samples, const Progress& progress) {
  int64_t done = 0;
  std::vector<Tensors> by_output(graph.outputs().size());
  for (const Tensors& sample : samples.runs) {
    progress("running", done++, std::ssize(samples.runs));
    ABSL_ASSIGN_OR_RETURN(const Tensors outputs, interpreter.Run(sample));
    for (size_t i = 0; i < outputs.size(); ++i) by_output[i].push_back(outputs[i]);
  }
  NamedTensors arrays;
  for (size_t i = 0; i < by_output.size(); ++i) {
    const std::string& name = graph.value(graph.outputs()[i]).name;
    ABSL_ASSIGN_OR_RETURN(arrays[name],
                          samples.stacked
                              ? Within(absl::StrCat("output ", Quoted(name)), Stack(by_output[i]))
                              : by_output[i][0]);
  }
  return arrays;
}

}  // namespace

double RunSummary::SecondsPerSample() const {
  std::vector<double> sorted = seconds;
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2] / static_cast<double>(samples);
}

absl::StatusOr<RunSummary> RunModel(const RunModelOptions& options, const Toolkit& toolkit) {
  ABSL_ASSIGN_OR_RETURN(const Profile profile, LoadProfile(options.target));
  ABSL_ASSIGN_OR_RETURN(QuantizedModel loaded, options.mode == Mode::kFloat
                                                   ? LoadFloat(options.input, toolkit.ops)
                                                   : LoadQuantized(options.input, toolkit.ops));
  Graph& graph = loaded.model.graph;
  ABSL_ASSIGN_OR_RETURN(const NamedTensors arrays, ReadNpz(options.inputs));
  ABSL_ASSIGN_OR_RETURN(const Samples samples, Within(options.inputs, SplitSamples(graph, arrays)));
  loaded.files.insert(loaded.files.end(), {options.inputs, profile.file});
  ABSL_RETURN_IF_ERROR(CheckNoOverwrite({options.outputs}, loaded.files));
  ABSL_ASSIGN_OR_RETURN(const auto file, AtomicFile::Create(options.outputs));

  loaded.files.push_back(options.outputs);
  ABSL_ASSIGN_OR_RETURN(ReportFiles reports, ReportFiles::Create(options.reports, loaded.files));

  RunSummary summary{.options = options,
                     .samples = std::ssize(samples.runs),
                     .ignored_arrays = samples.ignored,
                     .diagnostics = std::move(loaded.diagnostics)};
  // An export has no integer form until its gaps are filled. A QDQ model is run as it is.
  summary.converted = options.mode == Mode::kInteger && options.input.has_gaps();
  if (summary.converted) {
    toolkit.progress("rewriting");
    ABSL_ASSIGN_OR_RETURN(Rewritten rewritten,
                          Within(options.input.model, Rewrite(loaded, profile, toolkit)));
    graph = std::move(rewritten.model.graph);
    Append(summary.diagnostics, rewritten.journal.diagnostics);
  }

  ThreadPool pool(options.threads);
  Interpreter interpreter(graph, toolkit.ops, pool,
                          {options.mode, profile.ties(), /*keep_weights=*/true});
  NamedTensors outputs;
  for (int repeat = 0; repeat < options.repeat; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    ABSL_ASSIGN_OR_RETURN(outputs, Within(options.input.model,
                                          RunAll(interpreter, graph, samples, toolkit.progress)));
    summary.seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  for (const auto& [id, reason] : interpreter.fallbacks()) {
    summary.float_fallbacks[graph.NameOf(id)] = {graph.node(id).op, reason};
  }
  ABSL_RETURN_IF_ERROR(WriteNpz(outputs, *file));
  ABSL_RETURN_IF_ERROR(file->Commit());
  ABSL_RETURN_IF_ERROR(reports.WriteAndCommit([&] { return ReportJson(summary); }));
  return summary;
}

}  // namespace qconv
