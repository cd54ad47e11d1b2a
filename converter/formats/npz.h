#ifndef QCONV_FORMATS_NPZ_H_
#define QCONV_FORMATS_NPZ_H_

#include <string>

#include "converter/base/atomic_file.h"
#include "converter/base/status.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// NumPy's archive of named arrays, compressed or not.
absl::StatusOr<NamedTensors> ReadNpz(const std::string& path);

// Uncompressed, and with no time stamps, so the same arrays give the same bytes.
absl::Status WriteNpz(const NamedTensors& arrays, AtomicFile& file);

}  // namespace qconv

#endif  // QCONV_FORMATS_NPZ_H_
