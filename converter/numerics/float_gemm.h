#ifndef QCONV_NUMERICS_FLOAT_GEMM_H_
#define QCONV_NUMERICS_FLOAT_GEMM_H_

#include <vector>

#include "converter/base/thread_pool.h"
#include "converter/numerics/matrix.h"

namespace qconv {

// ReferenceGemm<double>, to the last bit, on every CPU and for any number of threads: the product
// of two floats is exact in a double, so fusing it with the addition changes nothing.
std::vector<double> FloatGemm(Matrix<float> a, Matrix<float> b, ThreadPool& pool);

}  // namespace qconv

#endif  // QCONV_NUMERICS_FLOAT_GEMM_H_
