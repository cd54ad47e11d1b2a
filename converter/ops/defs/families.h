#ifndef QCONV_OPS_DEFS_FAMILIES_H_
#define QCONV_OPS_DEFS_FAMILIES_H_

#include <vector>

#include "converter/ops/op_def.h"

namespace qconv {

// One function for each file of this folder.
std::vector<OpDef> ArithmeticOps();
std::vector<OpDef> CastOps();
std::vector<OpDef> ConvolutionOps();
std::vector<OpDef> EinsumOps();
std::vector<OpDef> GeneratorOps();
std::vector<OpDef> IndexingOps();
std::vector<OpDef> LayoutOps();
std::vector<OpDef> LogicOps();
std::vector<OpDef> MatrixOps();
std::vector<OpDef> NormalizationOps();
std::vector<OpDef> OrderingOps();
std::vector<OpDef> PoolingOps();
std::vector<OpDef> QuantizationOps();
std::vector<OpDef> QuantizedLinearOps();
std::vector<OpDef> RecurrentOps();
std::vector<OpDef> ReductionOps();
std::vector<OpDef> ResizeOps();
std::vector<OpDef> SamplingOps();
std::vector<OpDef> ScatteringOps();
std::vector<OpDef> SignalOps();
std::vector<OpDef> SoftmaxOps();
std::vector<OpDef> SuppressionOps();
std::vector<OpDef> UnaryOps();

}  // namespace qconv

#endif  // QCONV_OPS_DEFS_FAMILIES_H_
