#ifndef QCONV_IR_TENSOR_TYPE_H_
#define QCONV_IR_TENSOR_TYPE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/tensor/dtype.h"
#include "converter/tensor/shape.h"

namespace qconv {

// What is known of a value before it is computed.
struct TensorType {
  DType dtype = DType::kUnknown;
  std::optional<Shape> shape;        // absent if even the rank is unknown; may hold kDynamic
  std::vector<std::string> symbols;  // the names of dynamic sizes, by axis; may be empty
  std::string opaque;                // a sequence, map or optional: its serialized ONNX type

  bool is_static() const { return shape && !absl::c_linear_search(*shape, kDynamic); }
  // -1 if unknown.
  int rank() const { return shape ? static_cast<int>(shape->size()) : -1; }
  // Whether this is known to be the last axis.
  bool IsLastAxis(int64_t axis) const { return axis == -1 || (shape && axis == rank() - 1); }

  // Whether one tensor could have both types.
  bool CompatibleWith(const TensorType& other) const;
  // This type, with what it leaves open taken from `other`.
  TensorType RefinedBy(const TensorType& other) const;

  // "float32[1,3,?,?]"
  std::string ToString() const;

  bool operator==(const TensorType&) const = default;
};

}  // namespace qconv

#endif  // QCONV_IR_TENSOR_TYPE_H_
