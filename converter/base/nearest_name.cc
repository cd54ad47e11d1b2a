#include "converter/base/nearest_name.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

// Levenshtein's, or `limit` if it is no less.
size_t EditDistance(std::string_view a, std::string_view b, size_t limit) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
    if (std::ranges::min(row) >= limit) return limit;
  }
  return std::min(row.back(), limit);
}

// The candidate that the fewest edits turn `name` into. Empty if all differ in more than half.
std::string_view NearestName(std::string_view name,
                             const std::vector<std::string_view>& candidates) {
  constexpr size_t kLongestCompared = 256;
  const std::string_view head = name.substr(0, kLongestCompared);
  std::string_view nearest;
  size_t least = std::numeric_limits<size_t>::max();
  for (const std::string_view candidate : candidates) {
    const std::string_view other = candidate.substr(0, kLongestCompared);
    const size_t limit = std::min(least, std::max(head.size(), other.size()) / 2 + 1);
    if (const size_t distance = EditDistance(head, other, limit); distance < limit) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace

std::string NearestNameHint(std::string_view name,
                            const std::vector<std::string_view>& candidates) {
  const std::string_view nearest = NearestName(name, candidates);
  return nearest.empty() ? "" : absl::StrCat(" (the nearest is ", Quoted(nearest), ")");
}

}  // namespace qconv
