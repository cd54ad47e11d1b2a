#include "converter/driver/explain.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converter/base/embedded.h"
#include "converter/base/nearest_name.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

// Each starts with a heading such as "### `bias-scale`", and ends at the next heading.
std::vector<Explanation> ManualEntries() {
  std::vector<Explanation> entries;
  bool inside = false;
  for (std::string_view line : absl::StrSplit(EmbeddedText("docs/diagnostics.md"), '\n')) {
    if (line.starts_with('#')) {
      inside = absl::ConsumePrefix(&line, "### `") && absl::ConsumeSuffix(&line, "`");
      if (inside) entries.push_back({std::string(line)});
    } else if (inside) {
      absl::StrAppend(&entries.back().text, line, "\n");
    }
  }
  for (Explanation& entry : entries) absl::StripAsciiWhitespace(&entry.text);
  return entries;
}

}  // namespace

absl::StatusOr<std::vector<Explanation>> ExplainCode(std::string_view code) {
  std::vector<Explanation> entries = ManualEntries();
  if (code.empty()) return entries;
  // As it may be pasted from a message.
  const std::string wanted = absl::StrReplaceAll(absl::AsciiStrToLower(code),
                                                 {{"[", ""}, {"]", ""}, {":", ""}, {"_", "-"}});
  std::vector<std::string_view> codes;
  for (const Explanation& entry : entries) {
    if (entry.code == wanted) return std::vector<Explanation>{entry};
    codes.emplace_back(entry.code);
  }
  return BadInput("there is no code ", Quoted(code), NearestNameHint(wanted, codes),
                  "; `qconv explain` lists them");
}

}  // namespace qconv
