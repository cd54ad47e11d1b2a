#ifndef QCONV_BASE_EMBEDDED_H_
#define QCONV_BASE_EMBEDDED_H_

#include <string_view>
#include <vector>

namespace qconv {

struct EmbeddedFile {
  std::string_view path;  // relative to the root of the repository
  std::string_view text;
};

// The rules and target profiles that are compiled into the program.
std::vector<EmbeddedFile> EmbeddedFiles();

}  // namespace qconv

#endif  // QCONV_BASE_EMBEDDED_H_
