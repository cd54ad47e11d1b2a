#ifndef QCONV_PASSES_SUPPORT_COARSE_STEPS_H_
#define QCONV_PASSES_SUPPORT_COARSE_STEPS_H_

#include "converter/rewrite/remedy.h"

namespace qconv {

// Warns if the op must write on `imposed`, whose steps are too coarse for its output's own range.
void ReportCoarseSteps(Rewriter& rewriter, const Site& site, const Encoding& imposed,
                       const Fact& fact);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_COARSE_STEPS_H_
