#ifndef QCONV_BASE_NEAREST_NAME_H_
#define QCONV_BASE_NEAREST_NAME_H_

#include <string>
#include <string_view>
#include <vector>

namespace qconv {

// The candidate that the fewest edits turn `name` into. Empty if all differ in more than half.
std::string_view NearestName(std::string_view name,
                             const std::vector<std::string_view>& candidates);

// " (the nearest is 'x')", or nothing.
std::string NearestNameHint(std::string_view name, const std::vector<std::string_view>& candidates);

}  // namespace qconv

#endif  // QCONV_BASE_NEAREST_NAME_H_
