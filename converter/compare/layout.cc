#include "converter/compare/layout.h"

#include <cstdint>

namespace qconv {
namespace {

Tensor Swapped(const Tensor& tensor, int64_t rows, int64_t columns) {
  return tensor.Reshaped({tensor.shape()[0], rows, columns})
      .Transposed({0, 2, 1})
      .Reshaped(tensor.shape());
}

int64_t PlaneSize(const Tensor& tensor) { return ElementCount(tensor.shape(), 2, tensor.rank()); }

}  // namespace

Tensor ToChannelLast(const Tensor& tensor) {
  return Swapped(tensor, tensor.shape()[1], PlaneSize(tensor));
}

Tensor FromChannelLast(const Tensor& tensor) {
  return Swapped(tensor, PlaneSize(tensor), tensor.shape()[1]);
}

}  // namespace qconv
