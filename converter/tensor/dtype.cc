#include "converter/tensor/dtype.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace qconv {
namespace {

enum class Family : uint8_t { kOther, kFloat, kSigned, kUnsigned };

struct DTypeInfo {
  DType dtype = DType::kUnknown;
  std::string_view name;
  int bits = 0;
  Family family = Family::kOther;
};

constexpr auto kDTypes = std::to_array<DTypeInfo>({
    {DType::kFloat32, "float32", 32, Family::kFloat},
    {DType::kUInt8, "uint8", 8, Family::kUnsigned},
    {DType::kInt8, "int8", 8, Family::kSigned},
    {DType::kUInt16, "uint16", 16, Family::kUnsigned},
    {DType::kInt16, "int16", 16, Family::kSigned},
    {DType::kInt32, "int32", 32, Family::kSigned},
    {DType::kInt64, "int64", 64, Family::kSigned},
    {DType::kBool, "bool", 8, Family::kOther},
    {DType::kFloat16, "float16", 16, Family::kFloat},
    {DType::kFloat64, "float64", 64, Family::kFloat},
    {DType::kUInt32, "uint32", 32, Family::kUnsigned},
    {DType::kUInt64, "uint64", 64, Family::kUnsigned},
    {DType::kBFloat16, "bfloat16", 16, Family::kFloat},
    {DType::kUInt4, "uint4", 4, Family::kUnsigned},
    {DType::kInt4, "int4", 4, Family::kSigned},
    {DType::kUInt2, "uint2", 2, Family::kUnsigned},
    {DType::kInt2, "int2", 2, Family::kSigned},
    // These are known only so that they can be refused by name.
    {DType{8}, "string"},
    {DType{17}, "float8e4m3fn"},
    {DType{18}, "float8e4m3fnuz"},
    {DType{19}, "float8e5m2"},
    {DType{20}, "float8e5m2fnuz"},
    {DType{23}, "float4e2m1"},
    {DType{24}, "float8e8m0"},
});

DTypeInfo InfoOf(DType dtype) {
  const auto* info = std::ranges::find(kDTypes, dtype, &DTypeInfo::dtype);
  return info == kDTypes.end() ? DTypeInfo{} : *info;
}

}  // namespace

std::string NameOf(DType dtype) {
  if (dtype == DType::kUnknown) return "unknown";
  const std::string_view name = InfoOf(dtype).name;
  return name.empty() ? absl::StrCat("ONNX type ", static_cast<int>(dtype)) : std::string(name);
}

int BitsOf(DType dtype) { return InfoOf(dtype).bits; }
bool IsFloat(DType dtype) { return InfoOf(dtype).family == Family::kFloat; }
bool IsSigned(DType dtype) { return InfoOf(dtype).family == Family::kSigned; }
bool IsInteger(DType dtype) { return IsSigned(dtype) || InfoOf(dtype).family == Family::kUnsigned; }

std::optional<DType> DTypeNamed(std::string_view name) {
  const auto* info = std::ranges::find(kDTypes, absl::AsciiStrToLower(name), &DTypeInfo::name);
  return info == kDTypes.end() ? std::nullopt : std::optional<DType>(info->dtype);
}

}  // namespace qconv
