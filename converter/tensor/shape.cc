#include "converter/tensor/shape.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/limits.h"

namespace qconv {

int64_t ElementCount(std::span<const int64_t> shape) {
  // Unsigned, so that a shape which CheckShape has yet to refuse merely wraps.
  uint64_t count = 1;
  for (const int64_t size : shape) count *= static_cast<uint64_t>(size);
  return static_cast<int64_t>(count);
}

int64_t ElementCount(const Shape& shape, size_t begin, size_t end) {
  return ElementCount(std::span<const int64_t>(shape).subspan(begin, end - begin));
}

absl::Status CheckShape(const Shape& shape) {
  if (std::ssize(shape) > kMostAxes)
    return ModelFault("a tensor has ", shape.size(), " axes, and the limit is ", kMostAxes);
  double count = 1;
  for (const int64_t size : shape) {
    if (size < 0) return ModelFault("the shape ", ToString(shape), " has a negative size");
    count *= static_cast<double>(std::max<int64_t>(size, 1));
  }
  if (count > static_cast<double>(kMostElements)) {
    return ModelFault("the shape ", ToString(shape), " is too large: the limit is ", kMostElements,
                      " elements");
  }
  return absl::OkStatus();
}

Shape StridesOf(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  }
  return strides;
}

absl::StatusOr<int> NormalizeAxis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    return ModelFault("a tensor of rank ", rank, " has no axis ", axis);
  }
  return static_cast<int>(axis < 0 ? axis + count : axis);
}

absl::StatusOr<Shape> Broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return Broadcast(b, a);
  Shape result = a;
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& size = result[a.size() - b.size() + axis];
    if (size == 1) {
      size = b[axis];
    } else if (b[axis] != 1 && b[axis] != size) {
      return ModelFault("the shapes ", ToString(a), " and ", ToString(b), " do not broadcast");
    }
  }
  ABSL_RETURN_IF_ERROR(CheckShape(result));
  return result;
}

Shape BroadcastStrides(const Shape& shape, const Shape& target) {
  const Shape own = StridesOf(shape);
  Shape strides(target.size(), 0);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) strides[target.size() - shape.size() + axis] = own[axis];
  }
  return strides;
}

bool NextIndex(Shape& index, const Shape& shape) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

std::vector<int64_t> StridedOffsets(const Shape& shape, const Shape& strides, int64_t start) {
  std::vector<int64_t> offsets(ElementCount(shape));
  if (offsets.empty()) return offsets;
  offsets[0] = start;
  // Each axis repeats the block of the axes after it.
  int64_t block = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    for (int64_t i = block; i < block * shape[axis]; ++i) {
      offsets[i] = offsets[i - block] + strides[axis];
    }
    block *= shape[axis];
  }
  return offsets;
}

std::string ToString(const Shape& shape) {
  const auto append = [](std::string* out, int64_t size) {
    absl::StrAppend(out, size == kDynamic ? "?" : absl::StrCat(size));
  };
  return absl::StrCat("[", absl::StrJoin(shape, ",", append), "]");
}

}  // namespace qconv
