#ifndef QCONV_DRIVER_LOAD_H_
#define QCONV_DRIVER_LOAD_H_

#include <string>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/base/status.h"
#include "converter/formats/onnx_reader.h"
#include "converter/ops/registry.h"
#include "converter/rewrite/ledger.h"

namespace qconv {

struct InputFiles {
  std::string model;
  std::string encodings;  // if empty, the model's own Q/DQ nodes are its encodings
  InputShapes input_shapes;
};

// A model with its encodings on its values.
struct QuantizedModel {
  Graph source;  // as read
  Model model;
  std::vector<InputEntry> entries;
  std::vector<std::string> files;  // all that were read
  Diagnostics diagnostics;
};

// Fails if nothing in the result is quantized.
absl::StatusOr<QuantizedModel> LoadQuantized(const InputFiles& files, const OpRegistry& ops);

// Fails if any of `outputs` is one of `inputs`, or another of `outputs`. Empty paths are skipped.
absl::Status CheckNoOverwrite(const std::vector<std::string>& outputs,
                              std::vector<std::string> inputs);

}  // namespace qconv

#endif  // QCONV_DRIVER_LOAD_H_
