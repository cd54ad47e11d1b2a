#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "converter/match/vocabulary.h"

namespace qconv {
namespace {

// A size counted by a number in the rule, or kDynamic.
int64_t SizeAt(const Arguments& arguments, size_t value, size_t axis) {
  const Shape shape = arguments.shape(value).value_or(Shape());
  const absl::StatusOr<int> position =
      NormalizeAxis(static_cast<int64_t>(arguments.number(axis).value_or(0)), shape.size());
  return position.ok() ? shape[*position] : kDynamic;
}

// same_shape(a, b)
bool SameShape(const Arguments& arguments) {
  return arguments.shape(0) && arguments.shape(0) == arguments.shape(1);
}

// has_elements(x)
bool HasElements(const Arguments& arguments) {
  return arguments.shape(0) && std::ranges::all_of(*arguments.value(0)->type.shape,
                                                   [](int64_t size) { return size > 0; });
}

// cuts_space(fine, coarse, blocks): `blocks` is `fine` with its height and width cut into squares,
// and `coarse` has one pixel for each square.
bool CutsSpace(const Arguments& arguments) {
  const Shape fine = arguments.shape(0).value_or(Shape());
  const Shape blocks = arguments.shape(2).value_or(Shape());
  if (blocks.size() != 6 || std::ranges::min(blocks) < 1 || blocks[3] != blocks[5]) return false;
  const int64_t side = blocks[3];
  return fine == Shape{blocks[0], blocks[1], blocks[2] * side, blocks[4] * side} &&
         arguments.shape(1) == Shape{blocks[0], blocks[1] * side * side, blocks[2], blocks[4]};
}

// size_at(x, axis)
std::optional<Attribute> SizeOfAxis(const Arguments& arguments) {
  const int64_t size = SizeAt(arguments, 0, 1);
  return size == kDynamic ? std::nullopt : std::optional<Attribute>(size);
}

// shape_of(x). A dynamic size is -1, of which Reshape can work out one.
std::optional<Attribute> ShapeOf(const Arguments& arguments) {
  const std::optional<Shape> shape = arguments.shape(0);
  if (!shape || std::ranges::count(*shape, kDynamic) > 1) return std::nullopt;
  return Constant(Tensor::IntList(*shape));
}

// grouped_shape(groups)
std::optional<Attribute> GroupedShape(const Arguments& arguments) {
  return Constant(Tensor::IntList({0, static_cast<int64_t>(arguments.number(0).value_or(1)), -1}));
}

// channel_shape(x)
std::optional<Attribute> ChannelShape(const Arguments& arguments) {
  const size_t rank = arguments.shape(0).value_or(Shape()).size();
  if (rank < 2) return std::nullopt;
  Shape shape(rank - 1, 1);
  shape[0] = -1;
  return Constant(Tensor::IntList(shape));
}

// fill(count, number)
std::optional<Attribute> Fill(const Arguments& arguments) {
  const Shape shape = {static_cast<int64_t>(arguments.number(0).value_or(-1))};
  if (!CheckShape(shape).ok()) return std::nullopt;
  return Constant(Tensor::FromDoubles(
      DType::kFloat32, shape, std::vector<double>(shape[0], arguments.number(1).value_or(0))));
}

}  // namespace

void AddShapeWords(Vocabulary& vocabulary) {
  vocabulary.constraints.insert(
      {{"same_shape", SameShape}, {"has_elements", HasElements}, {"cuts_space", CutsSpace}});
  vocabulary.builders.insert({
      {"size_at", SizeOfAxis},
      {"shape_of", ShapeOf},
      {"grouped_shape", GroupedShape},
      {"channel_shape", ChannelShape},
      {"fill", Fill},
  });
}

}  // namespace qconv
