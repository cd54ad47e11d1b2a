#ifndef QCONV_TOOLKIT_TOOLKIT_LOADER_H_
#define QCONV_TOOLKIT_TOOLKIT_LOADER_H_

#include <string>
#include <vector>

#include "converter/base/status.h"
#include "converter/toolkit/toolkit.h"

namespace qconv {

// All that is built in, and then what these plugins add. Each is a folder of rules and profiles,
// one such file, or a shared library.
absl::StatusOr<Toolkit> LoadToolkit(const std::vector<std::string>& plugins = {});

}  // namespace qconv

#endif  // QCONV_TOOLKIT_TOOLKIT_LOADER_H_
