#ifndef QCONV_KERNELS_QUANTIZE_H_
#define QCONV_KERNELS_QUANTIZE_H_

#include "converter/kernels/codes.h"

namespace qconv {

// Quantize and Dequantize, for a grid that Codes holds.
Codes QuantizeToCodes(const Tensor& reals, const Encoding& grid, Workspace& workspace);
Tensor DequantizeCodes(const Codes& codes, const Encoding& grid, Workspace& workspace);

}  // namespace qconv

#endif  // QCONV_KERNELS_QUANTIZE_H_
