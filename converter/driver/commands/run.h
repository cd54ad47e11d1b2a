#ifndef QCONV_DRIVER_COMMANDS_RUN_H_
#define QCONV_DRIVER_COMMANDS_RUN_H_

#include <cstdint>
#include <string>
#include <vector>

#include "converter/driver/load.h"
#include "converter/driver/samples/load_samples.h"
#include "converter/exec/node_cost.h"
#include "converter/exec/run_options.h"
#include "converter/target/catalog.h"
#include "converter/toolkit/toolkit.h"
#include "converter/verify/verification.h"

namespace qconv {

struct RunModelOptions {
  InputFiles input;
  SampleFiles samples;
  std::string outputs;  // an .npz
  Mode mode = Mode::kInteger;
  TargetChoice target;
  std::vector<std::string> reports;
  int threads = 0;
  int repeat = 1;
};

struct OpCost {
  std::string tensor;
  std::string op;
  NodeCost cost;
};

struct RunSummary {
  RunModelOptions options;
  int64_t samples = 0;
  bool converted = false;       // a float model and its encodings were converted in memory first
  std::vector<double> seconds;  // of each repeat, for all samples
  ByTensor<OpNote> float_fallbacks;
  std::string imitated_target;  // whose departures from ONNX were applied, if any target's were
  ByTensor<OpNote> departures;
  std::vector<OpCost> costs;
  std::vector<std::string> ignored_arrays;
  std::vector<std::string> layout_unknown;  // inputs that came from raw files
  Diagnostics diagnostics;

  // The median over the repeats.
  double SecondsPerSample() const;
};

// Runs a model on one sample after another, and writes its outputs to an .npz file.
absl::StatusOr<RunSummary> RunModel(const RunModelOptions& options, const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_COMMANDS_RUN_H_
