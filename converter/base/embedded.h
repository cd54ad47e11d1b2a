#ifndef QCONV_BASE_EMBEDDED_H_
#define QCONV_BASE_EMBEDDED_H_

#include <algorithm>
#include <string_view>
#include <vector>

namespace qconv {

struct EmbeddedFile {
  std::string_view path;  // relative to the root of the repository
  std::string_view text;
};

// What is compiled into the program: rules, profiles, the report's page and the list of
// diagnostics.
std::vector<EmbeddedFile> EmbeddedFiles();

// Empty if there is no such file.
inline std::string_view EmbeddedText(std::string_view path) {
  const std::vector<EmbeddedFile> files = EmbeddedFiles();
  const auto found = std::ranges::find(files, path, &EmbeddedFile::path);
  return found == files.end() ? "" : found->text;
}

}  // namespace qconv

#endif  // QCONV_BASE_EMBEDDED_H_
