#ifndef QCONV_PROOF_CURE_H_
#define QCONV_PROOF_CURE_H_

#include <optional>
#include <string>

#include "converter/proof/culprit.h"

namespace qconv {

struct Cure {
  const Fact* remedy;
  std::string tensor;  // the output of the op that it is applied to
  Variant variant;     // with the same remedy at every op of that form
};

// Tries each of the profile's remedies at each op of the culprit, and gives the cheapest that
// works. Float16 is tried only if no other does.
absl::StatusOr<std::optional<Cure>> FindCure(Examiner& examiner, const Variant& variant,
                                             const Culprit& culprit);

}  // namespace qconv

#endif  // QCONV_PROOF_CURE_H_
