#include "converter/driver/samples/load_samples.h"

#include "converter/driver/samples/data_set.h"
#include "converter/verify/seeding.h"

namespace qconv {

absl::StatusOr<Samples> LoadSamples(const SampleFiles& files, const Graph& graph) {
  if (files.path.empty()) return Samples();
  ABSL_ASSIGN_OR_RETURN(const DataSet data, OpenSamples(files.path, graph, {files.channel_last}));
  Samples samples{.files = data.files};
  while (std::ssize(samples.all) < data.size) {
    ABSL_ASSIGN_OR_RETURN(samples.all.emplace_back(), data.next());
  }
  for (const std::string& input :
       files.channel_last ? std::vector<std::string>() : data.layout_unknown) {
    samples.diagnostics.push_back(
        {Code::kLayoutGuessed, input,
         "a raw file does not tell its layout, and these were read in the model's own order",
         "if they are channel-last, give --channel-last"});
  }
  return samples;
}

absl::StatusOr<Samples> LoadOrSeedSamples(const SampleFiles& files, const Graph& graph,
                                          const OpRegistry& ops) {
  if (!files.path.empty()) return LoadSamples(files, graph);
  Tensors sample;
  for (const ValueId id : graph.inputs()) sample.push_back(SeededTensor(graph, ops, id));
  return Samples{{sample}};
}

}  // namespace qconv
