#ifndef QCONV_TESTS_SUPPORT_MATCHERS_H_
#define QCONV_TESTS_SUPPORT_MATCHERS_H_

#include <string>

#include "converter/base/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace qconv {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Both match an absl::Status or a StatusOr.
inline auto IsOk() {
  return testing::ResultOf([](const auto& result) { return StatusOf(result); },
                           testing::Eq(absl::OkStatus()));
}

inline auto FailsWith(const std::string& part) {
  return testing::ResultOf(
      [](const auto& result) { return std::string(StatusOf(result).message()); },
      testing::HasSubstr(part));
}

}  // namespace qconv

#endif  // QCONV_TESTS_SUPPORT_MATCHERS_H_
