#ifndef QCONV_CLI_FLAGS_H_
#define QCONV_CLI_FLAGS_H_

#include <string>
#include <variant>
#include <vector>

#include "converter/driver/check.h"
#include "converter/driver/compare.h"
#include "converter/driver/convert.h"
#include "converter/driver/diff.h"
#include "converter/driver/extract.h"
#include "converter/driver/run.h"

namespace qconv {

struct ExplainOptions {
  std::string code;
  std::vector<std::string> reports;
};

struct TargetsOptions {
  std::vector<std::string> reports;
};

// The answer to --help or --version.
struct PlainText {
  std::string text;
};

using Request =
    std::variant<ConvertOptions, RunModelOptions, CheckOptions, CompareOptions, DiffOptions,
                 ExtractOptions, ExplainOptions, TargetsOptions, PlainText>;

absl::StatusOr<Request> ParseFlags(int argc, const char* const* argv);

}  // namespace qconv

#endif  // QCONV_CLI_FLAGS_H_
