#ifndef QCONV_BASE_NEAREST_NAME_H_
#define QCONV_BASE_NEAREST_NAME_H_

#include <string>
#include <string_view>
#include <vector>

namespace qconv {

// " (the nearest is 'x')", or nothing if no candidate is near.
std::string NearestNameHint(std::string_view name, const std::vector<std::string_view>& candidates);

}  // namespace qconv

#endif  // QCONV_BASE_NEAREST_NAME_H_
