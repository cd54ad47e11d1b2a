#include "converter/base/version.h"

namespace qconv {

std::string_view Version() { return QCONV_VERSION; }

}  // namespace qconv
