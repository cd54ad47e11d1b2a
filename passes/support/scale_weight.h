#ifndef QCONV_PASSES_SUPPORT_SCALE_WEIGHT_H_
#define QCONV_PASSES_SUPPORT_SCALE_WEIGHT_H_

#include <vector>

#include "converter/rewrite/edit.h"

namespace qconv {

// Multiplies a constant weight by one gain for each position along `axis`, or by one for all, and
// keeps its trained codes: each scale takes the size of its gain, and the codes are mirrored where
// the gain is negative. A grid per axis must lie along `axis`.
absl::Status ScaleWeight(Edit& edit, ValueId id, const std::vector<double>& gains, int axis);

}  // namespace qconv

#endif  // QCONV_PASSES_SUPPORT_SCALE_WEIGHT_H_
