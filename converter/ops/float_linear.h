#ifndef QCONV_OPS_FLOAT_LINEAR_H_
#define QCONV_OPS_FLOAT_LINEAR_H_

#include "converter/ops/op_def.h"

namespace qconv {

// The sums of a convolution or a matrix product, without a bias, as float64. They are exact for
// integers of up to 16 bits.

absl::StatusOr<Tensor> ConvolutionSums(const Node& node, const Tensor& input, const Tensor& weight,
                                       ThreadPool& pool);

absl::StatusOr<Tensor> ProductSums(const Node& node, const Tensor& left, const Tensor& right,
                                   ThreadPool& pool);

}  // namespace qconv

#endif  // QCONV_OPS_FLOAT_LINEAR_H_
