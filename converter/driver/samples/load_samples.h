#ifndef QCONV_DRIVER_SAMPLES_LOAD_SAMPLES_H_
#define QCONV_DRIVER_SAMPLES_LOAD_SAMPLES_H_

#include <string>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"

namespace qconv {

// The samples of an .npz file. None if the path is empty.
absl::StatusOr<std::vector<Tensors>> LoadSamples(const std::string& path, const Graph& graph);

// The same, but one seeded sample if the path is empty.
absl::StatusOr<std::vector<Tensors>> LoadOrSeedSamples(const std::string& path, const Graph& graph,
                                                       const OpRegistry& ops);

}  // namespace qconv

#endif  // QCONV_DRIVER_SAMPLES_LOAD_SAMPLES_H_
