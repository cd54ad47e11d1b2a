#ifndef QCONV_OPS_CODE_TABLE_H_
#define QCONV_OPS_CODE_TABLE_H_

#include <cstdint>
#include <vector>

#include "converter/quant/encoding.h"
#include "converter/tensor/tensor.h"

namespace qconv {

// A function of one number is a table with an entry for each code, from the lowest up.

inline Tensor AllCodes(CodeType type) {
  const Shape count = {type.max() - type.min() + 1};
  return Tensor::FromInts(type.storage(), count, StridedOffsets(count, {1}, type.min()));
}

inline Tensor LookUp(const Tensor& table, const Tensor& codes, CodeType type) {
  std::vector<int64_t> entries = codes.ToInts();
  for (int64_t& entry : entries) entry -= type.min();
  return table.Take(codes.shape(), entries);
}

}  // namespace qconv

#endif  // QCONV_OPS_CODE_TABLE_H_
