#ifndef QCONV_PROOF_BARRIER_SEARCH_H_
#define QCONV_PROOF_BARRIER_SEARCH_H_

#include "converter/proof/examiner.h"

namespace qconv {

struct BarrierVerdicts {
  TensorNames needless;
  int untried = 0;  // for want of budget
};

// Finds the barriers without which the model is as good. `baseline` is its run as a whole; null if
// it is too large for that, and each barrier is judged by the ops around it alone.
absl::StatusOr<BarrierVerdicts> FindNeedlessBarriers(Examiner& examiner, const Variant& variant,
                                                     const Exam* baseline);

}  // namespace qconv

#endif  // QCONV_PROOF_BARRIER_SEARCH_H_
