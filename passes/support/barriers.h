#ifndef QCONV_PASSES_SUPPORT_BARRIERS_H_
#define QCONV_PASSES_SUPPORT_BARRIERS_H_

#include "converter/analysis/ranges.h"
#include "converter/rewrite/rewriter.h"

namespace qconv {

// The fact by which this operand must be kept apart from the op that computes it, if there is one.
const Fact* CauseOfBarrier(const Rewriter& rewriter, RangeAnalysis& ranges, Use use);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_BARRIERS_H_
