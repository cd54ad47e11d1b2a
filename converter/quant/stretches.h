#ifndef QCONV_QUANT_STRETCHES_H_
#define QCONV_QUANT_STRETCHES_H_

#include <algorithm>

#include "converter/quant/encoding.h"

namespace qconv {

// Neighbouring elements that share one scale, or whose scales are neighbours too.
struct Stretch {
  int64_t begin;
  int64_t end;
  int64_t scale;  // the position of the first element's, among all the scales
  bool shares_scale;
};

// Covers the elements from `begin` up to `end` of a tensor of this shape, in order.
template <typename Visitor>
void ForEachStretch(const Shape& shape, const Granularity& granularity, int64_t begin, int64_t end,
                    Visitor visit) {
  if (granularity.kind == Granularity::Kind::kPerTensor) return visit(Stretch{begin, end, 0, true});
  const bool blocked = granularity.kind == Granularity::Kind::kBlocked;
  const int64_t length = shape[granularity.axis];
  const int64_t inner = ElementCount(shape, granularity.axis + 1, shape.size());
  const int64_t size = blocked ? std::min(granularity.block_size, length) : 1;
  for (int64_t at = begin; at < end;) {
    const int64_t along = at / inner % length;
    const int64_t block = at / inner / length * ((length - 1) / size + 1) + along / size;
    Stretch stretch{at, at + inner - at % inner, along, true};
    if (blocked && inner == 1) {
      stretch = {at, at + std::min(size - along % size, length - along), block, true};
    } else if (blocked) {
      stretch = {at, stretch.end, block * inner + at % inner, false};
    } else if (inner == 1) {
      stretch = {at, at + length - along, along, false};
    }
    at = stretch.end = std::min(stretch.end, end);
    visit(stretch);
  }
}

// Calls visit(element, scale) with the position of each element, and that of its scale.
template <typename Visitor>
void ForEachElement(const Shape& shape, const Granularity& granularity, Visitor visit) {
  ForEachStretch(shape, granularity, 0, ElementCount(shape), [&](const Stretch& stretch) {
    for (int64_t i = stretch.begin; i < stretch.end; ++i)
      visit(i, stretch.scale + (stretch.shares_scale ? 0 : i - stretch.begin));
  });
}

}  // namespace qconv

#endif  // QCONV_QUANT_STRETCHES_H_
