#ifndef QCONV_DRIVER_EXPLAIN_H_
#define QCONV_DRIVER_EXPLAIN_H_

#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"

namespace qconv {

// A diagnostic's entry in the manual.
struct Explanation {
  std::string code;
  std::string text;
};

// All of them if `code` is empty.
absl::StatusOr<std::vector<Explanation>> ExplainCode(std::string_view code);

}  // namespace qconv

#endif  // QCONV_DRIVER_EXPLAIN_H_
