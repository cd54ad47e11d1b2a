#ifndef QCONV_DRIVER_COMMANDS_EXPLAIN_H_
#define QCONV_DRIVER_COMMANDS_EXPLAIN_H_

#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/toolkit/toolkit.h"

namespace qconv {

struct Explanation {
  std::string code;  // or any other word
  std::string text;
};

// What a word that qconv prints means: a code, a term, a fact, a pass, a rule or a target. Without
// a word, each diagnostic's entry in the manual.
absl::StatusOr<std::vector<Explanation>> ExplainWord(std::string_view word, const Toolkit& toolkit);

}  // namespace qconv

#endif  // QCONV_DRIVER_COMMANDS_EXPLAIN_H_
