#ifndef QCONV_PASSES_SUPPORT_OPERAND_GRIDS_H_
#define QCONV_PASSES_SUPPORT_OPERAND_GRIDS_H_

#include "converter/rewrite/rewriter.h"

namespace qconv {

// The grid for a constant that an op reads beside its activations.

// Over its own numbers, which must be bounded. Whole numbers stay whole if the type allows.
absl::StatusOr<Encoding> OperandGrid(const Tensor& numbers, CodeType type);

// Whether it would lose too much on 8 bits, so that its op should run on 16.
bool NeedsWideOp(const Rewriter& rewriter, const Value& constant);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_OPERAND_GRIDS_H_
