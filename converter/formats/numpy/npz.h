#ifndef QCONV_FORMATS_NUMPY_NPZ_H_
#define QCONV_FORMATS_NUMPY_NPZ_H_

#include <map>
#include <string>

#include "converter/base/status.h"
#include "converter/formats/numpy/npy.h"
#include "converter/tensor/tensor.h"

namespace qconv {

using NamedArrays = std::map<std::string, absl::StatusOr<NpyReader>>;

// NumPy's archive of named arrays, compressed or not. Only their headers are read here. An array
// that cannot be read, as one of strings, is an error only to someone who needs it.
absl::StatusOr<NamedArrays> OpenNpz(const std::string& path);

absl::StatusOr<NamedTensors> ReadNpz(const std::string& path);

}  // namespace qconv

#endif  // QCONV_FORMATS_NUMPY_NPZ_H_
