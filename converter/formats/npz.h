#ifndef QCONV_FORMATS_NPZ_H_
#define QCONV_FORMATS_NPZ_H_

#include <map>
#include <string>

#include "converter/base/status.h"
#include "converter/formats/npy.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// NumPy's archive of named arrays, compressed or not. Only their headers are read here.
absl::StatusOr<std::map<std::string, NpyReader>> OpenNpz(const std::string& path);

absl::StatusOr<NamedTensors> ReadNpz(const std::string& path);

}  // namespace qconv

#endif  // QCONV_FORMATS_NPZ_H_
