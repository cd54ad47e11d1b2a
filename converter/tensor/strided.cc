#include "converter/tensor/strided.h"

#include <cstring>
#include <utility>

namespace qconv {
namespace {

using Rows = StridedRows<2>;

// In tiles, so that both sides stay in the cache.
template <typename T>
void CopyPlane(const T* from, T* to, Rows::Axis outer, Rows::Axis inner) {
  constexpr int64_t kTile = 64;
  constexpr int64_t kShortestLoop = 8;
  if (inner.size < std::min(kShortestLoop, outer.size)) std::swap(outer, inner);
  const auto [to_step, from_step] = inner.strides;
  for (int64_t top = 0; top < outer.size; top += kTile) {
    for (int64_t left = 0; left < inner.size; left += kTile) {
      const int64_t count = std::min(kTile, inner.size - left);
      for (int64_t i = top; i < std::min(top + kTile, outer.size); ++i) {
        T* out = to + i * outer.strides[0] + left * to_step;
        const T* in = from + i * outer.strides[1] + left * from_step;
#pragma GCC unroll 4
        for (int64_t j = 0; j < count; ++j) out[j * to_step] = in[j * from_step];
      }
    }
  }
}

template <typename T>
void Copy(Rows rows, const char* source, char* destination) {
  const auto* from = reinterpret_cast<const T*>(source);
  auto* to = reinterpret_cast<T*>(destination);
  const Rows::Axis row = rows.row();
  if (row.strides == Rows::Offsets{1, 1}) {
    return rows.ForEach(0, rows.count(), [&](const Rows::Offsets& at) {
      std::memcpy(to + at[0], from + at[1], row.size * sizeof(T));
    });
  }
  const auto nearest = std::ranges::min_element(
      rows.outer(), {}, [](const Rows::Axis& axis) { return axis.strides[1]; });
  const Rows::Axis across =
      rows.outer().empty() ? Rows::Axis{} : rows.TakeAxis(nearest - rows.outer().begin());
  rows.ForEach(0, rows.count(),
               [&](const Rows::Offsets& at) { CopyPlane(from + at[1], to + at[0], across, row); });
}

}  // namespace

void CopyStrided(const Shape& shape, int width, const char* from, const Shape& from_strides,
                 char* to, const Shape& to_strides) {
  if (ElementCount(shape) == 0) return;
  Rows rows(shape, {&to_strides, &from_strides});
  switch (width) {
    case 2:
      return Copy<uint16_t>(std::move(rows), from, to);
    case 4:
      return Copy<uint32_t>(std::move(rows), from, to);
    case 8:
      return Copy<uint64_t>(std::move(rows), from, to);
    default:
      return Copy<uint8_t>(std::move(rows), from, to);
  }
}

}  // namespace qconv
