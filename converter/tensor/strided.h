#ifndef QCONV_TENSOR_STRIDED_H_
#define QCONV_TENSOR_STRIDED_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "converter/tensor/shape.h"

namespace qconv {

// A walk over N arrays of one shape, each with strides of its own, as rows that are as long as
// their layouts allow. It follows the memory order of the first.
template <size_t N>
class StridedRows {
 public:
  using Offsets = std::array<int64_t, N>;
  struct Axis {
    int64_t size = 1;
    Offsets strides{};
  };

  StridedRows(const Shape& shape, const std::array<const Shape*, N>& strides) {
    std::vector<Axis> axes;
    axes.reserve(shape.size());
    for (size_t i = 0; i < shape.size(); ++i) {
      if (shape[i] == 1) continue;
      Axis& axis = axes.emplace_back(Axis{shape[i]});
      for (size_t n = 0; n < N; ++n) axis.strides[n] = (*strides[n])[i];
    }
    std::ranges::sort(axes, {}, [](const Axis& axis) { return -axis.strides[0]; });
    for (const Axis& axis : axes) {
      if (!outer_.empty() && Continues(outer_.back(), axis)) {
        outer_.back() = {outer_.back().size * axis.size, axis.strides};
      } else {
        outer_.push_back(axis);
      }
    }
    if (!outer_.empty()) row_ = TakeAxis(outer_.size() - 1);
  }

  const Axis& row() const { return row_; }
  const std::vector<Axis>& outer() const { return outer_; }
  // Leaves an axis to the caller, who then walks planes instead of rows.
  Axis TakeAxis(size_t index) {
    const Axis axis = outer_[index];
    outer_.erase(outer_.begin() + index);
    return axis;
  }

  int64_t count() const {
    int64_t rows = 1;
    for (const Axis& axis : outer_) rows *= axis.size;
    return rows;
  }

  // Calls `visit` with where each of these rows starts in each array.
  template <typename Visitor>
  void ForEach(int64_t begin, int64_t end, Visitor visit) const {
    const Axis last = outer_.empty() ? Axis{} : outer_.back();
    while (begin < end) {
      Offsets at = StartOf(begin);
      const int64_t stop = std::min(end, begin - begin % last.size + last.size);
      for (; begin < stop; ++begin) {
        visit(at);
        for (size_t n = 0; n < N; ++n) at[n] += last.strides[n];
      }
    }
  }

 private:
  static bool Continues(const Axis& outer, const Axis& inner) {
    return std::ranges::equal(outer.strides, inner.strides,
                              [&](int64_t far, int64_t near) { return far == near * inner.size; });
  }

  Offsets StartOf(int64_t row) const {
    Offsets at{};
    for (size_t i = outer_.size(); i-- > 0; row /= outer_[i].size) {
      for (size_t n = 0; n < N; ++n) at[n] += row % outer_[i].size * outer_[i].strides[n];
    }
    return at;
  }

  std::vector<Axis> outer_;
  Axis row_;
};

// Copies elements of `width` bytes from one layout to another. Strides count elements.
void CopyStrided(const Shape& shape, int width, const char* from, const Shape& from_strides,
                 char* to, const Shape& to_strides);

}  // namespace qconv

#endif  // QCONV_TENSOR_STRIDED_H_
