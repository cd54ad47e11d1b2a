#ifndef QCONV_OPS_WINDOW_ATTRIBUTES_H_
#define QCONV_OPS_WINDOW_ATTRIBUTES_H_

#include "converter/base/status.h"
#include "converter/ir/node.h"
#include "converter/numerics/window.h"

namespace qconv {

// The window that a Conv, a ConvTranspose or a pool slides over an input of shape [N, C, ...].
absl::StatusOr<Window> WindowOf(const Node& node, const Shape& input, const Shape& kernel);

}  // namespace qconv

#endif  // QCONV_OPS_WINDOW_ATTRIBUTES_H_
