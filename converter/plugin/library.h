#ifndef QCONV_PLUGIN_LIBRARY_H_
#define QCONV_PLUGIN_LIBRARY_H_

#include <string>
#include <vector>

#include "converter/base/status.h"
#include "converter/rewrite/pass_manager.h"

namespace qconv {

// Loads a shared library, which runs its code, and returns its passes. It stays loaded.
absl::StatusOr<std::vector<Pass>> LoadPassLibrary(const std::string& path);

}  // namespace qconv

#endif  // QCONV_PLUGIN_LIBRARY_H_
