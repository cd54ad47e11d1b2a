#ifndef QCONV_COMPARE_LAYOUT_H_
#define QCONV_COMPARE_LAYOUT_H_

#include "converter/tensor/tensor.h"

namespace qconv {

// ONNX keeps channels on the second axis, and Qualcomm's tools on the last.

inline bool HasTwoLayouts(const Tensor& tensor) { return tensor.rank() >= 3; }

// Both keep the shape. The first stores the numbers channel-last; the second undoes that.
Tensor ToChannelLast(const Tensor& tensor);
Tensor FromChannelLast(const Tensor& tensor);

}  // namespace qconv

#endif  // QCONV_COMPARE_LAYOUT_H_
