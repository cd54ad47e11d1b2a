#ifndef QCONV_TESTS_SUPPORT_CASE_RUNNER_H_
#define QCONV_TESTS_SUPPORT_CASE_RUNNER_H_

#include <string>

#include "converter/base/status.h"

namespace qconv {

// Runs one pass test, written as YAML; docs/testing.md has the form. Beside what the file expects,
// each case must keep a sound structure, balance its ledger, pass ONNX's checker and qconv's
// verification, be left alone by a second run, and give the same bytes twice.
absl::Status RunCase(const std::string& text, const std::string& file);

}  // namespace qconv

#endif  // QCONV_TESTS_SUPPORT_CASE_RUNNER_H_
