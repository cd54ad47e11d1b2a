#include "converter/base/text_file.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "converter/base/mapped_file.h"

namespace qconv {
namespace {

void AppendUtf8(uint32_t point, std::string& out) {
  if (point < 0x80) {
    out += static_cast<char>(point);
    return;
  }
  const int tail = 1 + static_cast<int>(point >= 0x800) + static_cast<int>(point >= 0x10000);
  out += static_cast<char>((0xFF80 >> tail) | (point >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((point >> (6 * i)) & 0x3F));
}

absl::StatusOr<std::string> DecodeUtf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) return BadInput("the UTF-16 text is cut short; save it as UTF-8");
  const auto unit = [&](size_t at) -> uint32_t {
    const auto first = static_cast<uint8_t>(bytes[at]);
    const auto second = static_cast<uint8_t>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    uint32_t point = unit(at);
    if ((point & 0xFC00) == 0xD800 && at + 2 < bytes.size()) {
      at += 2;
      point = 0x10000 + ((point & 0x3FF) << 10) + (unit(at) & 0x3FF);
    }
    AppendUtf8(point, text);
  }
  return text;
}

// With no byte-order mark, two letters of ASCII tell.
bool IsUtf16(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return true;
  const auto is_letter = [&](size_t low, size_t high) {
    return bytes[high] == '\0' &&
           (absl::ascii_isgraph(bytes[low]) || absl::ascii_isspace(bytes[low]));
  };
  return bytes.size() >= 4 &&
         ((is_letter(0, 1) && is_letter(2, 3)) || (is_letter(1, 0) && is_letter(3, 2)));
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string bytes) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  if (IsUtf16(bytes)) {
    const bool big_endian = bytes[0] == '\xFE' || bytes[0] == '\0';
    ABSL_ASSIGN_OR_RETURN(bytes, DecodeUtf16(bytes, big_endian));
  }
  if (bytes.starts_with(kMark)) bytes.erase(0, kMark.size());
  size_t end = std::min(bytes.find('\r'), bytes.size());
  for (size_t at = end; at < bytes.size(); ++at) {
    if (bytes[at] != '\r') {
      bytes[end++] = bytes[at];
    } else if (bytes[at + 1] != '\n') {
      bytes[end++] = '\n';
    }
  }
  bytes.resize(end);
  return bytes;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path, int64_t most_bytes) {
  constexpr size_t kPadding = 64;
  constexpr size_t kPart = size_t{4} << 20;
  ABSL_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(path));
  const std::string_view bytes = file->bytes();
  if (std::ssize(bytes) > most_bytes) {
    return BadInput("it has ", bytes.size(), " bytes, and the limit for such a file is ",
                    most_bytes, "; check that it is the right one");
  }
  // A large file of another kind shows it early, and is not worth copying.
  if (bytes.size() > kPart && !IsUtf16(bytes) && absl::StrContains(bytes.substr(0, kPart), '\0'))
    return BadInput("this is not a text file; check that it is the right one");
  std::string text;
  text.reserve(bytes.size() + kPadding);
  for (size_t at = 0; at < bytes.size(); at += kPart) {
    text += bytes.substr(at, kPart);
    file->Release(bytes.substr(at, kPart));
  }
  return DecodeText(std::move(text));
}

}  // namespace qconv
