#ifndef QCONV_DRIVER_SAMPLES_LOAD_SAMPLES_H_
#define QCONV_DRIVER_SAMPLES_LOAD_SAMPLES_H_

#include <string>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/base/status.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"

namespace qconv {

// Where a command finds samples: an .npz, an .npy, a folder of raw files or an input list.
struct SampleFiles {
  std::string path;           // empty if there are none
  bool channel_last = false;  // the raw files are
};

// A whole data set, in memory.
struct Samples {
  std::vector<Tensors> all;
  std::vector<std::string> files;  // that were read
  Diagnostics diagnostics;
};

absl::StatusOr<Samples> LoadSamples(const SampleFiles& files, const Graph& graph);

// The same, but one seeded sample if there are none.
absl::StatusOr<Samples> LoadOrSeedSamples(const SampleFiles& files, const Graph& graph,
                                          const OpRegistry& ops);

}  // namespace qconv

#endif  // QCONV_DRIVER_SAMPLES_LOAD_SAMPLES_H_
