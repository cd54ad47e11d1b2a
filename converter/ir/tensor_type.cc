#include "converter/ir/tensor_type.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace qconv {

bool TensorType::CompatibleWith(const TensorType& other) const {
  if (dtype != other.dtype && dtype != DType::kUnknown && other.dtype != DType::kUnknown) {
    return false;
  }
  return !shape || !other.shape ||
         std::ranges::equal(*shape, *other.shape, [](int64_t a, int64_t b) {
           return a == b || a == kDynamic || b == kDynamic;
         });
}

TensorType TensorType::RefinedBy(const TensorType& other) const {
  if (!CompatibleWith(other)) return *this;
  TensorType refined = *this;
  if (dtype == DType::kUnknown) refined.dtype = other.dtype;
  if (opaque.empty()) refined.opaque = other.opaque;
  if (!other.shape) return refined;
  if (!shape) refined.shape = other.shape;
  refined.symbols.resize(refined.shape->size());
  for (size_t axis = 0; axis < refined.symbols.size(); ++axis) {
    int64_t& size = (*refined.shape)[axis];
    std::string& symbol = refined.symbols[axis];
    if (size == kDynamic) size = (*other.shape)[axis];
    if (symbol.empty() && axis < other.symbols.size()) symbol = other.symbols[axis];
    if (size != kDynamic) symbol.clear();
  }
  if (refined.is_static()) refined.symbols.clear();
  return refined;
}

std::string TensorType::ToString() const {
  return NameOf(dtype) + (shape ? qconv::ToString(*shape) : "");
}

}  // namespace qconv
