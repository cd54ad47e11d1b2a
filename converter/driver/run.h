#ifndef QCONV_DRIVER_RUN_H_
#define QCONV_DRIVER_RUN_H_

#include <cstdint>
#include <string>
#include <vector>

#include "converter/driver/load.h"
#include "converter/driver/toolkit.h"
#include "converter/exec/interpreter.h"
#include "converter/target/catalog.h"
#include "converter/verify/verification.h"

namespace qconv {

struct RunModelOptions {
  InputFiles input;
  std::string inputs;   // an .npz
  std::string outputs;  // an .npz
  Mode mode = Mode::kInteger;
  TargetChoice target;
  std::vector<std::string> reports;
  int threads = 0;
  int repeat = 1;
};

struct RunSummary {
  RunModelOptions options;
  int64_t samples = 0;
  bool converted = false;       // a float model and its encodings were converted in memory first
  std::vector<double> seconds;  // of each repeat, for all samples
  ByTensor<OpNote> float_fallbacks;
  std::vector<std::string> ignored_arrays;
  Diagnostics diagnostics;

  // The median over the repeats.
  double SecondsPerSample() const;
};

// Runs a model on the samples of one .npz file, and writes its outputs to another in the same form.
absl::StatusOr<RunSummary> RunModel(const RunModelOptions& options, const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_RUN_H_
