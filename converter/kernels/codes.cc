#include "converter/kernels/codes.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "converter/tensor/strided.h"

namespace qconv {
namespace {

template <typename T>
void AddWrapping(const char* from, int64_t addend, int64_t count, char* to) {
  const auto* in = reinterpret_cast<const T*>(from);
  std::transform(in, in + count, reinterpret_cast<T*>(to),
                 [addend](T x) -> T { return x + addend; });
}

Buffer Renumbered(const Buffer& codes, bool wide, int64_t count, int64_t addend) {
  if (addend == 0) return codes;
  Buffer result = AllocateBuffer(count * (wide ? 2 : 1));
  (wide ? AddWrapping<uint16_t> : AddWrapping<uint8_t>)(codes.get(), addend, count, result.get());
  return result;
}

// The strides that read the same memory in another shape, if any do. Axes that follow each other
// in memory form stretches, and each new axis must lie within one.
std::optional<Shape> ViewStrides(const Codes& codes, const Shape& wanted) {
  Shape strides(wanted.size(), 1);
  int64_t room = 1;
  int64_t stride = 1;
  size_t next = codes.shape.size();
  for (size_t axis = wanted.size(); axis-- > 0;) {
    while (room % wanted[axis] != 0) {
      if (next-- == 0) return std::nullopt;
      if (codes.shape[next] == 1) continue;
      if (room == 1) stride = codes.strides[next];
      if (codes.strides[next] != stride * room) return std::nullopt;
      room *= codes.shape[next];
    }
    strides[axis] = stride;
    stride *= wanted[axis];
    room /= wanted[axis];
  }
  return strides;
}

}  // namespace

AxisOrder RowMajor(size_t rank) { return Progression(0, static_cast<int64_t>(rank)); }

AxisOrder EndingWith(int64_t axis, AxisOrder order) {
  std::erase(order, axis);
  order.push_back(axis);
  return order;
}

Shape StridesInOrder(const Shape& shape, const AxisOrder& order) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (const int64_t axis : order | std::views::reverse) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Codes Codes::Unfilled(Shape shape, Shape strides, bool wide, Workspace& workspace) {
  Buffer buffer = workspace.Take(ElementCount(shape) * (wide ? 2 : 1));
  return {std::move(buffer), wide, std::move(shape), std::move(strides)};
}

Codes Codes::Of(const Tensor& codes, CodeType type) {
  const bool wide = type.bits > 8;
  return {Renumbered(codes.buffer(), wide, codes.size(), -type.min()), wide, codes.shape(),
          StridesOf(codes.shape())};
}

Tensor Codes::ToTensor(CodeType type, Workspace& workspace) const {
  const Codes dense = WithStrides(StridesOf(shape), workspace);
  return {type.storage(), shape, Renumbered(dense.buffer, wide, size(), type.min())};
}

AxisOrder Codes::order() const {
  AxisOrder axes = RowMajor(shape.size());
  std::ranges::sort(axes, {}, [&](int64_t axis) { return std::pair(-strides[axis], axis); });
  return axes;
}

bool Codes::HasStrides(const Shape& wanted) const {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != wanted[axis]) return false;
  }
  return true;
}

Codes Codes::WithStrides(const Shape& wanted, Workspace& workspace) const {
  if (HasStrides(wanted)) return {buffer, wide, shape, wanted};
  Codes copy = Unfilled(shape, wanted, wide, workspace);
  CopyStrided(shape, width(), data(), strides, copy.data(), wanted);
  return copy;
}

Codes Codes::Reshaped(const Shape& wanted, Workspace& workspace) const {
  if (std::optional<Shape> view = size() == 0 ? std::nullopt : ViewStrides(*this, wanted)) {
    return {buffer, wide, wanted, *std::move(view)};
  }
  return {WithStrides(StridesOf(shape), workspace).buffer, wide, wanted, StridesOf(wanted)};
}

Codes Codes::Transposed(const std::vector<int64_t>& permutation) const {
  Codes view = *this;
  for (size_t axis = 0; axis < permutation.size(); ++axis) {
    view.shape[axis] = shape[permutation[axis]];
    view.strides[axis] = strides[permutation[axis]];
  }
  return view;
}

}  // namespace qconv
