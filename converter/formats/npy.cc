#include "converter/formats/npy.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kAlignment = 64;

constexpr auto kTypeCodes = std::to_array<std::pair<std::string_view, DType>>({
    {"f2", DType::kFloat16},
    {"f4", DType::kFloat32},
    {"f8", DType::kFloat64},
    {"b1", DType::kBool},
    {"i1", DType::kInt8},
    {"i2", DType::kInt16},
    {"i4", DType::kInt32},
    {"i8", DType::kInt64},
    {"u1", DType::kUInt8},
    {"u2", DType::kUInt16},
    {"u4", DType::kUInt32},
    {"u8", DType::kUInt64},
});

// In the header's dictionary, the text between `open` and `close` after `key`.
std::optional<std::string_view> Member(std::string_view header, std::string_view key, char open,
                                       char close) {
  const size_t at = header.find(absl::StrCat("'", key, "'"));
  if (at == std::string_view::npos) return std::nullopt;
  const size_t begin = header.find(open, at + key.size() + 2);
  const size_t end = begin == std::string_view::npos ? begin : header.find(close, begin + 1);
  if (end == std::string_view::npos) return std::nullopt;
  return header.substr(begin + 1, end - begin - 1);
}

absl::Status Damaged() {
  return BadInput("it is not a whole .npy array; save it again with numpy.savez");
}

}  // namespace

absl::StatusOr<Tensor> ParseNpy(std::string_view bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() < kMagic.size() + 6) return Damaged();
  const size_t length_size = bytes[kMagic.size()] == 1 ? 2 : 4;
  bytes.remove_prefix(kMagic.size() + 2);
  uint32_t length = 0;
  std::memcpy(&length, bytes.data(), length_size);
  if (length > bytes.size() - length_size) return Damaged();
  const std::string_view header = bytes.substr(length_size, length);
  const std::string_view payload = bytes.substr(length_size + length);

  const std::optional<std::string_view> code = Member(header, "descr", '\'', '\'');
  const std::optional<std::string_view> sizes = Member(header, "shape", '(', ')');
  const std::optional<std::string_view> order = Member(header, "fortran_order", ':', ',');
  if (!code || code->empty() || !sizes || !order) return Damaged();
  const auto* type =
      std::ranges::find(kTypeCodes, code->substr(1), &std::pair<std::string_view, DType>::first);
  if (type == kTypeCodes.end() || code->front() == '>') {
    return BadInput("its type ", Quoted(*code),
                    " is not a little-endian number; convert it with astype");
  }
  Shape shape;
  for (const std::string_view size : absl::StrSplit(*sizes, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(size, &shape.emplace_back())) return Damaged();
  }
  if (!CheckShape(shape).ok() ||
      ElementCount(shape) * BytesOf(type->second) != std::ssize(payload)) {
    return Damaged();
  }
  if (absl::StripAsciiWhitespace(*order) != "True") {
    return Tensor::FromBytes(type->second, shape, payload);
  }
  std::vector<int64_t> reversed(shape.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return Tensor::FromBytes(type->second, {shape.rbegin(), shape.rend()}, payload)
      .Transposed(reversed);
}

std::string SerializeNpy(const Tensor& tensor) {
  const auto* type =
      std::ranges::find(kTypeCodes, tensor.dtype(), &std::pair<std::string_view, DType>::second);
  if (type == kTypeCodes.end()) {  // NumPy has no bfloat16, and no codes narrower than a byte
    return SerializeNpy(tensor.Cast(IsFloat(tensor.dtype()) ? DType::kFloat32 : DType::kInt8));
  }
  std::string header =
      absl::StrCat("{'descr': '<", type->first, "', 'fortran_order': False, 'shape': (",
                   absl::StrJoin(tensor.shape(), ", "), tensor.rank() == 1 ? "," : "", "), }");
  const size_t unpadded = kMagic.size() + 4 + header.size() + 1;
  header.append((kAlignment - unpadded % kAlignment) % kAlignment, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(header.size() & 0xFF),
                                          static_cast<char>(header.size() >> 8)};
  return absl::StrCat(kMagic, version_and_length, header, tensor.bytes());
}

}  // namespace qconv
