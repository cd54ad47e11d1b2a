#ifndef QCONV_FORMATS_YAML_FOLDER_H_
#define QCONV_FORMATS_YAML_FOLDER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"

namespace qconv {

// One of the files that a plugin's folder may hold. Its keys say which kind it is.
struct YamlFile {
  enum class Kind : uint8_t { kRule, kProfile, kCase };

  std::string path;
  std::string text;
  Kind kind;
};

bool HasYamlSuffix(std::string_view path);

// One file, or the YAML files of a folder and its subfolders in the order of their paths. Hidden
// files and CMake's own are left out. A file of no known kind is an error.
absl::StatusOr<std::vector<YamlFile>> ReadYamlFiles(const std::string& path);

}  // namespace qconv

#endif  // QCONV_FORMATS_YAML_FOLDER_H_
