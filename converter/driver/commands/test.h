#ifndef QCONV_DRIVER_COMMANDS_TEST_H_
#define QCONV_DRIVER_COMMANDS_TEST_H_

#include <algorithm>
#include <string>
#include <vector>

#include "converter/toolkit/toolkit.h"

namespace qconv {

struct TestOptions {
  std::vector<std::string> paths;  // of cases, or of folders with some
  std::vector<std::string> reports;
};

struct CaseResult {
  enum class Outcome : uint8_t { kPassed, kFailed, kNotRun };

  std::string file;
  Outcome outcome;
  std::string cause;
};

std::string_view NameOf(CaseResult::Outcome outcome);

struct TestRun {
  std::vector<CaseResult> cases;

  int64_t Count(CaseResult::Outcome outcome) const {
    return std::ranges::count(cases, outcome, &CaseResult::outcome);
  }
};

// Runs every case, whatever becomes of the others. A path that gives none is an error.
absl::StatusOr<TestRun> RunCases(const TestOptions& options, const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_COMMANDS_TEST_H_
