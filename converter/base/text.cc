#include "converter/base/text.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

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

}  // namespace

std::string Quoted(std::string_view name) { return absl::StrCat("'", name, "'"); }

std::string Counted(int64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return absl::StrCat("1 ", noun);
  return plural.empty() ? absl::StrCat(count, " ", noun, "s") : absl::StrCat(count, " ", plural);
}

std::string Printable(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    const auto next = static_cast<uint8_t>(i + 1 < text.size() ? text[i + 1] : 0);
    if (absl::ascii_iscntrl(byte)) {
      absl::StrAppend(&out, absl::StrFormat("\\x%02x", byte));
    } else if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // the C1 controls, in UTF-8
      absl::StrAppend(&out, absl::StrFormat("\\u%04x", next));
      ++i;
    } else {
      out += text[i];
    }
  }
  return out;
}

std::string ShellQuoted(std::string_view word) {
  const bool plain = std::ranges::all_of(
      word, [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("_-+=.,/:@", c); });
  if (plain && !word.empty()) return std::string(word);
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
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

}  // namespace qconv
