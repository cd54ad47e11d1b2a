#ifndef QCONV_PROOF_SPEEDUP_SEARCH_H_
#define QCONV_PROOF_SPEEDUP_SEARCH_H_

#include <string>
#include <vector>

#include "converter/proof/examiner.h"

namespace qconv {

// The variant with each of these speedups that lowers the estimate, if it is as good on the
// target. `baseline` is the whole model's run; null if only its new blocks can be run.
absl::StatusOr<Variant> WithSpeedups(Examiner& examiner, Variant variant,
                                     const std::vector<std::string>& speedups,
                                     const Exam* baseline);

}  // namespace qconv

#endif  // QCONV_PROOF_SPEEDUP_SEARCH_H_
