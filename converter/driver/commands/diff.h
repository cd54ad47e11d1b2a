#ifndef QCONV_DRIVER_COMMANDS_DIFF_H_
#define QCONV_DRIVER_COMMANDS_DIFF_H_

#include <string>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/compare/grid_diff.h"
#include "converter/toolkit/toolkit.h"

namespace qconv {

struct DiffOptions {
  std::string before;
  std::string after;
  std::vector<std::string> reports;
};

struct FileDiff : GridDiff {
  DiffOptions options;
  Diagnostics diagnostics;
};

// Each file is an encodings file, a QDQ model or a converter's _net.json, as its content shows.
absl::StatusOr<FileDiff> DiffFiles(const DiffOptions& options, const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_COMMANDS_DIFF_H_
