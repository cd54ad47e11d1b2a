#include "converter/base/text_file.h"

#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "converter/base/mapped_file.h"
#include "rapidjson/encodedstream.h"
#include "rapidjson/memorystream.h"
#include "rapidjson/stringbuffer.h"

namespace qconv {
namespace {

using AnyUtf = rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>;

bool IsUtf8(std::string_view bytes) {
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  return AnyUtf(memory).GetType() == rapidjson::kUTF8;
}

absl::StatusOr<std::string> ToUtf8(std::string_view bytes) {
  using Transcoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  AnyUtf text(memory);
  rapidjson::StringBuffer utf8;
  bool is_whole = bytes.size() % 2 == 0;
  while (is_whole && text.Peek() != 0) is_whole = Transcoder::Transcode(text, utf8);
  if (!is_whole || memory.Tell() < bytes.size())
    return BadInput("this is not a text file, or its UTF-16 is cut short; save it as UTF-8");
  return std::string(utf8.GetString(), utf8.GetSize());
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string bytes) {
  if (!IsUtf8(bytes)) {
    ABSL_ASSIGN_OR_RETURN(bytes, ToUtf8(bytes));
  }
  if (constexpr std::string_view kMark = "\xEF\xBB\xBF"; bytes.starts_with(kMark))
    bytes.erase(0, kMark.size());
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &bytes);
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
  const std::string_view nul("\0\0\0\0\0\0\0\0", IsUtf8(bytes) ? 1 : 8);
  if (bytes.size() > kPart && absl::StrContains(bytes.substr(0, kPart), nul))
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
