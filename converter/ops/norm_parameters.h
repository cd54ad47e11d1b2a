#ifndef QCONV_OPS_NORM_PARAMETERS_H_
#define QCONV_OPS_NORM_PARAMETERS_H_

#include <cstddef>

#include "converter/ops/op_def.h"

namespace qconv {

// A norm's gain or shift in steps of its output, as float64.
inline Tensor InOutputSteps(const Tensor& reals, const Encoding& output) {
  return Tensor::FromDoubles(DType::kFloat64, reals.shape(), InSteps(reals, output));
}

// The same for an input of the node. Absent unless that is a constant.
inline absl::StatusOr<Tensor> ConstantInOutputSteps(const KernelRequest& request, size_t index) {
  if (!request.node.has_input(index) || !request.input(index).constant) return Tensor();
  ABSL_ASSIGN_OR_RETURN(const Tensor reals, request.input(index).SimulatedConstant().Materialize());
  return InOutputSteps(reals, request.output_grid());
}

}  // namespace qconv

#endif  // QCONV_OPS_NORM_PARAMETERS_H_
