#include "converter/driver/run.h"

#include <chrono>
#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/exec/samples.h"
#include "converter/formats/npz.h"

namespace qconv {
namespace {

absl::StatusOr<QuantizedModel> LoadForMode(const RunModelOptions& options, const OpRegistry& ops) {
  if (options.mode != Mode::kFloat || !options.input.encodings.empty()) {
    return LoadQuantized(options.input, ops);
  }
  ABSL_ASSIGN_OR_RETURN(LoadedModel loaded,
                        ReadOnnx(options.input.model, options.input.input_shapes));
  loaded.data_files.push_back(options.input.model);
  return QuantizedModel{.model = std::move(loaded.model),
                        .files = std::move(loaded.data_files),
                        .diagnostics = std::move(loaded.diagnostics)};
}

absl::StatusOr<NamedTensors> RunAll(Interpreter& interpreter, const Graph& graph,
                                    const Samples& samples) {
  std::vector<Tensors> by_output(graph.outputs().size());
  for (const Tensors& sample : samples.runs) {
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

absl::StatusOr<RunSummary> RunModel(const RunModelOptions& options, const Toolkit& toolkit) {
  ABSL_ASSIGN_OR_RETURN(const Profile profile, LoadProfile(options.target));
  ABSL_ASSIGN_OR_RETURN(QuantizedModel loaded, LoadForMode(options, toolkit.ops));
  Graph& graph = loaded.model.graph;
  ABSL_ASSIGN_OR_RETURN(const NamedTensors arrays, ReadNpz(options.inputs));
  ABSL_ASSIGN_OR_RETURN(const Samples samples, Within(options.inputs, SplitSamples(graph, arrays)));
  loaded.files.insert(loaded.files.end(), {options.inputs, profile.file});
  ABSL_RETURN_IF_ERROR(CheckNoOverwrite({options.outputs}, loaded.files));
  ABSL_ASSIGN_OR_RETURN(const auto file, AtomicFile::Create(options.outputs));

  RunSummary summary{.samples = std::ssize(samples.runs),
                     .ignored_arrays = samples.ignored,
                     .diagnostics = std::move(loaded.diagnostics)};
  // An export has no integer form until its gaps are filled. A QDQ model is run as it is.
  summary.converted = options.mode == Mode::kInteger && !options.input.encodings.empty();
  if (summary.converted) {
    Journal journal;
    ABSL_RETURN_IF_ERROR(
        Within(options.input.model, toolkit.passes.Run(graph, toolkit.ops, profile, journal)));
    summary.diagnostics.insert(summary.diagnostics.end(), journal.diagnostics.begin(),
                               journal.diagnostics.end());
  }

  ThreadPool pool(options.threads);
  Interpreter interpreter(graph, toolkit.ops, pool,
                          {options.mode, profile.ties(), /*keep_weights=*/true});
  NamedTensors outputs;
  for (int repeat = 0; repeat < options.repeat; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    ABSL_ASSIGN_OR_RETURN(outputs,
                          Within(options.input.model, RunAll(interpreter, graph, samples)));
    summary.seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  for (const auto& [id, reason] : interpreter.fallbacks()) {
    summary.float_fallbacks[graph.NameOf(id)] = {graph.node(id).op, reason};
  }
  ABSL_RETURN_IF_ERROR(WriteNpz(outputs, *file));
  ABSL_RETURN_IF_ERROR(file->Commit());
  return summary;
}

}  // namespace qconv
