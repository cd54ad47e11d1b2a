#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "converter/match/vocabulary.h"
#include "converter/ops/axes.h"

namespace qconv {

// Exporters spell a mean in many ways, so these functions read its axes off two shapes. Their first
// two arguments are a tensor, and a reduction of it that kept its rank.
namespace {

using Axes = std::vector<int64_t>;

struct Reduction {
  Shape whole;
  Axes kept;
  Axes reduced;

  Axes ReducedLast() const {
    Axes order = kept;
    order.insert(order.end(), reduced.begin(), reduced.end());
    return order;
  }
  Shape ReducedSizes() const {
    Shape sizes;
    for (const int64_t axis : reduced) sizes.push_back(whole[axis]);
    return sizes;
  }
};

std::optional<Reduction> ReductionOf(const Arguments& arguments) {
  const std::optional<Shape> whole = arguments.shape(0);
  const std::optional<Shape> result = arguments.shape(1);
  if (!whole || !result || whole->size() != result->size()) return std::nullopt;
  Reduction reduction{*whole};
  for (int64_t axis = 0; axis < std::ssize(*whole); ++axis) {
    const bool kept = (*whole)[axis] == (*result)[axis];
    if (!kept && ((*result)[axis] != 1 || (*whole)[axis] == kDynamic)) return std::nullopt;
    (kept ? reduction.kept : reduction.reduced).push_back(axis);
  }
  return reduction.reduced.empty() ? std::nullopt : std::optional<Reduction>(reduction);
}

template <typename Function>
Condition Test(Function holds) {
  return [holds](const Arguments& arguments) {
    const std::optional<Reduction> reduction = ReductionOf(arguments);
    return reduction && holds(*reduction, arguments);
  };
}

template <typename Function>
Builder Build(Function build) {
  return [build](const Arguments& arguments) -> std::optional<Attribute> {
    const std::optional<Reduction> reduction = ReductionOf(arguments);
    if (!reduction) return std::nullopt;
    return build(*reduction, arguments);
  };
}

// reduces_axes(x, mean, axes)
bool ReducesAxes(const Reduction& reduction, const Arguments& arguments) {
  const std::optional<Tensor> given = arguments.constant(2);
  if (!given) return false;
  Axes axes = AxesOrAll(given->ToInts(), reduction.whole.size()).value_or(Axes());
  std::erase_if(axes, [&](int64_t axis) { return reduction.whole[axis] == 1; });
  return std::ranges::is_permutation(axes, reduction.reduced);
}

// reduces_count(x, mean, count)
bool ReducesCount(const Reduction& reduction, const Arguments& arguments) {
  const std::optional<Tensor> count = arguments.constant(2);
  const auto terms = static_cast<double>(ElementCount(reduction.ReducedSizes()));
  return count && std::ranges::all_of(count->ToDoubles(), [&](double x) {
           return std::abs(x - terms) <= kConstantTolerance * terms;
         });
}

// keeps_only_channels(x, mean), of a batch of one
bool KeepsOnlyChannels(const Reduction& reduction, const Arguments& /*arguments*/) {
  return reduction.reduced.front() > 1 && std::ranges::all_of(reduction.kept, [&](int64_t axis) {
           return axis == 1 || reduction.whole[axis] == 1;
         });
}

// spans_reduced_axes(x, mean, constant)
bool SpansReducedAxes(const Reduction& reduction, const Arguments& arguments) {
  const Value* value = arguments.value(2);
  if (value == nullptr || !value->constant ||
      value->constant->shape().size() > reduction.whole.size())
    return false;
  Shape shape = value->constant->shape();
  shape.insert(shape.begin(), reduction.whole.size() - shape.size(), 1);
  Shape wanted = reduction.whole;
  for (const int64_t axis : reduction.kept) wanted[axis] = 1;
  return shape == wanted;
}

// reduced_last(x, mean)
Attribute ReducedLast(const Reduction& reduction, const Arguments& /*arguments*/) {
  return reduction.ReducedLast();
}

// reduced_back(x, mean)
Attribute ReducedBack(const Reduction& reduction, const Arguments& /*arguments*/) {
  const Axes order = reduction.ReducedLast();
  Axes inverse(order.size());
  for (int64_t i = 0; i < std::ssize(order); ++i) inverse[order[i]] = i;
  return inverse;
}

// first_of_reduced_last(x, mean)
Attribute FirstOfReducedLast(const Reduction& reduction, const Arguments& /*arguments*/) {
  return -std::ssize(reduction.reduced);
}

// only_reduced_axis(x, mean)
std::optional<Attribute> OnlyReducedAxis(const Reduction& reduction,
                                         const Arguments& /*arguments*/) {
  return reduction.reduced.size() == 1 ? std::optional<Attribute>(reduction.reduced[0])
                                       : std::nullopt;
}

// reduced_sizes(x, mean)
Attribute ReducedSizes(const Reduction& reduction, const Arguments& /*arguments*/) {
  return Constant(Tensor::IntList(reduction.ReducedSizes()));
}

// fill_reduced(x, mean, number)
Attribute FillReduced(const Reduction& reduction, const Arguments& arguments) {
  const Shape sizes = reduction.ReducedSizes();
  return Constant(Tensor::FromDoubles(
      arguments.value(0)->type.dtype, sizes,
      std::vector<double>(ElementCount(sizes), arguments.number(2).value_or(0))));
}

}  // namespace

void AddReductionWords(Vocabulary& vocabulary) {
  vocabulary.constraints.insert({
      {"reduces_axes", Test(ReducesAxes)},
      {"reduces_count", Test(ReducesCount)},
      {"keeps_only_channels", Test(KeepsOnlyChannels)},
      {"spans_reduced_axes", Test(SpansReducedAxes)},
  });
  vocabulary.builders.insert({
      {"reduced_last", Build(ReducedLast)},
      {"reduced_back", Build(ReducedBack)},
      {"first_of_reduced_last", Build(FirstOfReducedLast)},
      {"only_reduced_axis", Build(OnlyReducedAxis)},
      {"reduced_sizes", Build(ReducedSizes)},
      {"fill_reduced", Build(FillReduced)},
  });
}

}  // namespace qconv
