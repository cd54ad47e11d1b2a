#include "converter/driver/samples/load_samples.h"

#include "converter/driver/samples/data_set.h"
#include "converter/verify/seeding.h"

namespace qconv {

absl::StatusOr<std::vector<Tensors>> LoadSamples(const std::string& path, const Graph& graph) {
  if (path.empty()) return std::vector<Tensors>();
  ABSL_ASSIGN_OR_RETURN(const DataSet data, OpenArchivedSamples(path, graph));
  std::vector<Tensors> samples;
  while (std::ssize(samples) < data.size) {
    ABSL_ASSIGN_OR_RETURN(samples.emplace_back(), data.next());
  }
  return samples;
}

absl::StatusOr<std::vector<Tensors>> LoadOrSeedSamples(const std::string& path, const Graph& graph,
                                                       const OpRegistry& ops) {
  if (!path.empty()) return LoadSamples(path, graph);
  Tensors sample;
  for (const ValueId id : graph.inputs()) sample.push_back(SeededTensor(graph, ops, id));
  return std::vector<Tensors>{sample};
}

}  // namespace qconv
