#ifndef QCONV_FORMATS_SDK_INPUT_LIST_H_
#define QCONV_FORMATS_SDK_INPUT_LIST_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"

namespace qconv {

// One sample of an input list, the text file that Qualcomm's SDK takes.
struct ListedSample {
  int line = 0;                    // 0 if it comes from no list
  std::vector<std::string> paths;  // in the order of the inputs
};

struct ListedInputs {
  std::vector<std::string> names;
  // The position of the input that a list means by a name.
  std::function<std::optional<size_t>(std::string_view)> find;
};

// A line gives its raw files in that order, or each as `name:=path`. Lines that start with # or %
// name outputs, and are passed over.
absl::StatusOr<std::vector<ListedSample>> ParseInputList(std::string_view text,
                                                         const ListedInputs& inputs);

}  // namespace qconv

#endif  // QCONV_FORMATS_SDK_INPUT_LIST_H_
