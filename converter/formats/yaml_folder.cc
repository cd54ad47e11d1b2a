#include "converter/formats/yaml_folder.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "absl/strings/match.h"
#include "converter/base/text_file.h"
#include "converter/base/yaml.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<YamlFile> ReadOne(const std::string& path) {
  using enum YamlFile::Kind;
  ABSL_ASSIGN_OR_RETURN(const std::string text, Within(path, ReadTextFile(path, kMostYamlBytes)));
  ABSL_ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Parse(text, path));
  const auto has = [&](std::string_view key) { return yaml.is_map() && yaml.Find(key) != nullptr; };
  if (has("graph") || has("run")) return YamlFile{path, text, kCase};
  if (has("rule") || has("match")) return YamlFile{path, text, kRule};
  if (has("target")) return YamlFile{path, text, kProfile};
  return BadInput(path, ": it is no rule, profile or case, as it has no key 'rule', 'target' or ",
                  "'graph'; correct it, or keep it elsewhere");
}

absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  fs::recursive_directory_iterator item(folder, fs::directory_options::follow_directory_symlink,
                                        error);
  for (; !error && item != fs::recursive_directory_iterator(); item.increment(error)) {
    const std::string name = item->path().filename();
    if (item.depth() > kMostNesting)
      return BadInput(folder, ": its subfolders are nested too deeply, or a link leads back up");
    if (name.starts_with('.') || name == "CMakeFiles") {
      item.disable_recursion_pending();
    } else if (HasYamlSuffix(name)) {
      paths.push_back(item->path());
    }
  }
  if (error) return BadInput(folder, ": cannot list it: ", error.message());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

bool HasYamlSuffix(std::string_view path) {
  return absl::EndsWithIgnoreCase(path, ".yaml") || absl::EndsWithIgnoreCase(path, ".yml");
}

absl::StatusOr<std::vector<YamlFile>> ReadYamlFiles(const std::string& path) {
  std::error_code not_a_folder;
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> paths, fs::is_directory(path, not_a_folder)
                                                                  ? ListFolder(path)
                                                                  : std::vector<std::string>{path});
  std::vector<YamlFile> files;
  for (const std::string& one : paths) {
    ABSL_ASSIGN_OR_RETURN(files.emplace_back(), ReadOne(one));
  }
  return files;
}

}  // namespace qconv
