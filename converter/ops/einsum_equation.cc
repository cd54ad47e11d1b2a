#include "converter/ops/einsum_equation.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

constexpr std::string_view kEllipsis = "...";

// Labels that no equation can use, counted from the last axis, since that is where shapes align.
std::string EllipsisLabels(size_t count) {
  std::string labels(count, 0);
  std::iota(labels.rbegin(), labels.rend(), 1);
  return labels;
}

// Labels that occur once, in alphabetical order, after those of an ellipsis.
std::string ImplicitOutput(std::string_view inputs) {
  std::string once;
  std::ranges::copy_if(inputs, std::back_inserter(once), [&](char label) {
    return absl::ascii_isalpha(label) && std::ranges::count(inputs, label) == 1;
  });
  std::ranges::sort(once);
  return absl::StrCat(kEllipsis, once);
}

}  // namespace

Shape EinsumEquation::ShapeOf(std::string_view term) const {
  Shape shape;
  for (const char label : term) shape.push_back(sizes.at(label));
  return shape;
}

absl::StatusOr<EinsumEquation> ParseEinsum(std::string equation, const std::vector<Shape>& shapes) {
  std::erase(equation, ' ');
  const auto misfit = [&] {
    return ModelFault("the equation ", Quoted(equation), " does not fit its inputs");
  };
  const std::vector<std::string> sides = absl::StrSplit(equation, "->");
  EinsumEquation parsed{.inputs = absl::StrSplit(sides[0], ',')};
  if (sides.size() > 2 || parsed.inputs.size() != shapes.size()) return misfit();

  size_t widest_ellipsis = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    std::string& term = parsed.inputs[i];
    if (const size_t at = term.find(kEllipsis); at != std::string::npos) {
      const size_t named = term.size() - kEllipsis.size();
      if (named > shapes[i].size()) return misfit();
      widest_ellipsis = std::max(widest_ellipsis, shapes[i].size() - named);
      term.replace(at, kEllipsis.size(), EllipsisLabels(shapes[i].size() - named));
    }
    if (term.size() != shapes[i].size()) return misfit();
    for (size_t axis = 0; axis < term.size(); ++axis) {
      int64_t& size = parsed.sizes.emplace(term[axis], 1).first->second;
      if (size == 1) size = shapes[i][axis];
      if (shapes[i][axis] != size && shapes[i][axis] != 1) return misfit();
    }
  }
  parsed.output = absl::StrReplaceAll(sides.size() == 2 ? sides[1] : ImplicitOutput(sides[0]),
                                      {{kEllipsis, EllipsisLabels(widest_ellipsis)}});
  const auto is_known_once = [&](char label) {
    return parsed.sizes.contains(label) && std::ranges::count(parsed.output, label) == 1;
  };
  if (!std::ranges::all_of(parsed.output, is_known_once)) return misfit();
  return parsed;
}

}  // namespace qconv
