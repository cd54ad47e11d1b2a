#ifndef QCONV_TENSOR_DTYPE_H_
#define QCONV_TENSOR_DTYPE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace qconv {

// The numbers are those of ONNX's TensorProto.DataType. Types not listed (8- and 4-bit floats,
// strings, complex numbers) keep their number but cannot be computed with.
enum class DType : uint8_t {
  kUnknown = 0,
  kFloat32 = 1,
  kUInt8 = 2,
  kInt8 = 3,
  kUInt16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kUInt32 = 12,
  kUInt64 = 13,
  kBFloat16 = 16,
  kUInt4 = 21,
  kInt4 = 22,
  kUInt2 = 25,
  kInt2 = 26,
};

// "float32", "uint8": NumPy's names.
std::string NameOf(DType dtype);
// The width in a file, or 0 for a type that is not listed.
int BitsOf(DType dtype);
// The size in memory, where a code narrower than a byte has a byte to itself.
inline int BytesOf(DType dtype) { return (BitsOf(dtype) + 7) / 8; }
bool IsFloat(DType dtype);
inline bool IsNarrowFloat(DType dtype) { return IsFloat(dtype) && BitsOf(dtype) == 16; }
bool IsInteger(DType dtype);
bool IsSigned(DType dtype);
std::optional<DType> DTypeNamed(std::string_view name);

}  // namespace qconv

#endif  // QCONV_TENSOR_DTYPE_H_
