#ifndef QCONV_CASES_STATE_SYNTAX_H_
#define QCONV_CASES_STATE_SYNTAX_H_

#include <string_view>

#include "converter/base/yaml.h"
#include "converter/ir/quant_state.h"

namespace qconv {

absl::StatusOr<int> WholeNumber(const Yaml& yaml, std::string_view key, int if_absent, int least,
                                int most);

// `float16`, `{bits: 8}`, or `{type: uint8, scale: 0.5, zero_point: 3}`, where the last two may be
// lists along an `axis`, and the zero point is 0 if absent.
absl::StatusOr<QuantState> ParseState(const Yaml& yaml);

}  // namespace qconv

#endif  // QCONV_CASES_STATE_SYNTAX_H_
