#ifndef QCONV_DRIVER_COMMANDS_EXTRACT_H_
#define QCONV_DRIVER_COMMANDS_EXTRACT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "converter/driver/load.h"
#include "converter/driver/samples/load_samples.h"
#include "converter/toolkit/toolkit.h"

namespace qconv {

struct ExtractOptions {
  InputFiles input;
  std::string tensor;
  int before = 1;  // ops
  int after = 0;
  SampleFiles samples;  // for the whole model
  std::string folder;
  std::vector<std::string> reports;
  int threads = 0;
};

struct Extraction {
  ExtractOptions options;
  std::vector<std::string> files;  // that were written
  std::vector<std::string> ops;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  int64_t samples = 0;
  Diagnostics diagnostics;
};

// Writes the ops around a tensor, in the form of the input, with what the simulation of the whole
// model gives them and gets from them.
absl::StatusOr<Extraction> Extract(const ExtractOptions& options, const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_COMMANDS_EXTRACT_H_
