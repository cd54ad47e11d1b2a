#ifndef QCONV_KERNELS_CODES_H_
#define QCONV_KERNELS_CODES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "converter/kernels/workspace.h"
#include "converter/quant/encoding.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// The axes of a tensor in memory, from the outermost.
using AxisOrder = std::vector<int64_t>;

AxisOrder RowMajor(size_t rank);
// The order, with one axis made the innermost.
AxisOrder EndingWith(int64_t axis, AxisOrder order);
inline AxisOrder ChannelLast(size_t rank) { return EndingWith(1, RowMajor(rank)); }
Shape StridesInOrder(const Shape& shape, const AxisOrder& order);

// A tensor between fast kernels: codes of 8 or 16 bits, numbered from zero, dense in memory with
// their axes in any order. So a Transpose is free, and channels stay last from Conv to Conv.
struct Codes {
  Buffer buffer;
  bool wide = false;  // two bytes each
  Shape shape;
  Shape strides;

  static bool Holds(const Encoding& grid) { return grid.per_tensor() && grid.type().bits <= 16; }
  static bool AreWide(const Encoding& grid) { return grid.type().bits > 8; }
  static DType StorageOf(bool are_wide) { return are_wide ? DType::kUInt16 : DType::kUInt8; }

  static Codes Unfilled(Shape shape, Shape strides, bool wide, Workspace& workspace);
  static Codes Of(const Tensor& codes, CodeType type);
  Tensor ToTensor(CodeType type, Workspace& workspace) const;

  char* data() const { return buffer.get(); }
  int width() const { return wide ? 2 : 1; }
  int64_t size() const { return ElementCount(shape); }
  AxisOrder order() const;

  // The strides of axes of one element do not count.
  bool HasStrides(const Shape& wanted) const;
  // Copies only if it must.
  Codes WithStrides(const Shape& wanted, Workspace& workspace) const;
  Codes InOrder(const AxisOrder& wanted, Workspace& workspace) const {
    return WithStrides(StridesInOrder(shape, wanted), workspace);
  }
  Codes Reshaped(const Shape& wanted, Workspace& workspace) const;
  Codes Transposed(const std::vector<int64_t>& permutation) const;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_CODES_H_
