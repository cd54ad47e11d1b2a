#ifndef QCONV_FORMATS_NPY_H_
#define QCONV_FORMATS_NPY_H_

#include <string>
#include <string_view>

#include "converter/base/status.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// One array in NumPy's .npy format, of any version and in either memory order.
absl::StatusOr<Tensor> ParseNpy(std::string_view bytes);
std::string SerializeNpy(const Tensor& tensor);

}  // namespace qconv

#endif  // QCONV_FORMATS_NPY_H_
