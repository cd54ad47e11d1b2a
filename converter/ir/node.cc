#include "converter/ir/node.h"

#include <cmath>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace qconv {

bool SameAttribute(const Attribute& a, const Attribute& b, double tolerance) {
  if (a.index() != b.index()) return false;
  return std::visit(
      [&]<typename T>(const T& first) {
        if constexpr (std::is_same_v<T, float>) {
          return std::abs(first - std::get<float>(b)) <= tolerance * std::abs(first);
        } else if constexpr (std::equality_comparable<T> && !std::is_same_v<T, Body>) {
          return first == std::get<T>(b);
        } else {
          return false;
        }
      },
      a);
}

std::string ToString(const Attribute& attribute) {
  return std::visit(
      []<typename T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, float>) {
          return absl::StrFormat("%.9g", held);
        } else if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, std::string>) {
          return absl::StrCat(held);
        } else if constexpr (std::is_same_v<T, Constant>) {
          return NameOf(held.dtype()) + ToString(held.shape());
        } else if constexpr (std::is_same_v<T, Body> || std::is_same_v<T, OpaqueAttribute>) {
          return "...";
        } else {
          return absl::StrCat("[", absl::StrJoin(held, ","), "]");
        }
      },
      attribute);
}

std::vector<Body> Node::bodies() const {
  std::vector<Body> found;
  for (const auto& [key, attribute] : attributes) {
    if (const auto* body = std::get_if<Body>(&attribute)) found.push_back(*body);
  }
  return found;
}

}  // namespace qconv
