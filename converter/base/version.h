#ifndef QCONV_BASE_VERSION_H_
#define QCONV_BASE_VERSION_H_

#include <string_view>

namespace qconv {

std::string_view Version();

}  // namespace qconv

#endif  // QCONV_BASE_VERSION_H_
