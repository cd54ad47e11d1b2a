#ifndef QCONV_FAST_BORDERS_H_
#define QCONV_FAST_BORDERS_H_

#include "converter/fast/codes.h"

namespace qconv {

// Quantize and Dequantize, for a grid that Codes holds.
Codes QuantizeToCodes(const Tensor& reals, const Encoding& grid, Workspace& workspace);
Tensor DequantizeCodes(const Codes& codes, const Encoding& grid, Workspace& workspace);

}  // namespace qconv

#endif  // QCONV_FAST_BORDERS_H_
