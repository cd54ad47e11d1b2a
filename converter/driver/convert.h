#ifndef QCONV_DRIVER_CONVERT_H_
#define QCONV_DRIVER_CONVERT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/strip.h"
#include "converter/driver/load.h"
#include "converter/emit/encodings_file.h"
#include "converter/rewrite/pass_manager.h"
#include "converter/target/catalog.h"
#include "converter/target/legality.h"
#include "converter/verify/verification.h"

namespace qconv {

// What qconv knows and can do. The caller fills it, so that others can add to it.
struct Toolkit {
  OpRegistry ops;
  PassManager passes;
};

struct ConvertOptions {
  InputFiles input;
  std::string output;
  std::string report;       // optional
  std::string samples;      // optional: an .npz to verify with
  std::string calibration;  // optional: an .npz to measure true holes on
  TargetChoice target;
  OutputFormat format = OutputFormat::kQdq;
  std::optional<EncodingsVersion> encodings_version;  // by default, the oldest that will do
  bool repair_masks = false;
  bool verify = true;
  bool strict = false;
  int threads = 0;

  // Where the overrides form puts its encodings; empty for the QDQ form.
  std::string output_encodings() const {
    return format == OutputFormat::kOverrides
               ? absl::StrCat(absl::StripSuffix(output, ".onnx"), ".encodings")
               : "";
  }
};

struct NonIntegerOp {
  std::string tensor;
  std::string op;
  Execution execution;
  std::string reason;
};

// Everything that happened in one conversion.
struct Conversion {
  ConvertOptions options;
  Profile profile;
  Model model;  // after the passes
  std::vector<InputEntry> entries;
  Journal journal;
  std::vector<LedgerRow> ledger;
  std::vector<NonIntegerOp> non_integer;
  Verification verification;
  Diagnostics diagnostics;   // errors first
  std::optional<int> opset;  // of the output; absent if an error kept it from being written
  std::optional<EncodingsVersion> encodings_version;  // of the overrides form
  std::vector<Toolchain> next_commands;

  Severity SeverityOf(const Diagnostic& diagnostic) const {
    return qconv::SeverityOf(diagnostic.code, options.strict);
  }
  bool written() const { return opset.has_value(); }
};

// Converts, verifies, and writes the output and the report. Faults that leave something to report
// are diagnostics; if any is an error, the report is written and the old output stays.
absl::StatusOr<Conversion> Convert(const ConvertOptions& options, const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_CONVERT_H_
