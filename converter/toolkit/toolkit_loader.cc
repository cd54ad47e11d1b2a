#include "converter/toolkit/toolkit_loader.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <system_error>

#include "converter/formats/yaml_folder.h"
#include "converter/plugin/library.h"
#include "passes/builtin.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

class Loader {
 public:
  absl::StatusOr<Toolkit> Load(const std::vector<std::string>& plugins) && {
    ABSL_ASSIGN_OR_RETURN(toolkit_.rules, BuiltinRules(vocabulary_));
    for (const std::string& path : plugins) ABSL_RETURN_IF_ERROR(LoadPlugin(path));
    toolkit_.targets.SetConstraints(RegisterBuiltinPasses(toolkit_.rules, toolkit_.passes));
    ABSL_RETURN_IF_ERROR(CheckNames());
    for (Pass& pass : passes_) toolkit_.passes.Add(std::move(pass));
    // A faulty profile shows now, and not on the day that it is chosen.
    for (const Extension& extension : toolkit_.extensions) {
      if (extension.kind == Extension::Kind::kTarget)
        ABSL_RETURN_IF_ERROR(toolkit_.targets.Load({.name = extension.name}).status());
    }
    return std::move(toolkit_);
  }

 private:
  // A file that is named twice is loaded once.
  bool IsNew(const std::string& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return loaded_.insert(error ? fs::path(path) : real).second;
  }

  absl::Status LoadPlugin(const std::string& path) {
    std::error_code error;
    const fs::file_status found = fs::status(path, error);
    if (error) return BadInput("the plugin ", path, ": cannot open it: ", error.message());
    if (fs::is_directory(found) || HasYamlSuffix(path)) return LoadYaml(path);
    if (!fs::is_regular_file(found)) return BadInput("the plugin ", path, ": it is not a file");
    if (!IsNew(path)) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(std::vector<Pass> passes, LoadPassLibrary(path));
    for (Pass& pass : passes) {
      toolkit_.extensions.push_back({Extension::Kind::kPass, pass.name, path});
      passes_.push_back(std::move(pass));
    }
    return absl::OkStatus();
  }

  absl::Status LoadYaml(const std::string& path) {
    ABSL_ASSIGN_OR_RETURN(std::vector<YamlFile> files, ReadYamlFiles(path));
    std::erase_if(files, [](const YamlFile& file) { return file.kind == YamlFile::Kind::kCase; });
    if (files.empty()) {
      return BadInput("the plugin ", path,
                      ": it holds no rule and no profile; a library is loaded ",
                      "only if --plugin names the file itself");
    }
    for (const YamlFile& file : files) {
      if (!IsNew(file.path)) continue;
      if (file.kind == YamlFile::Kind::kProfile) {
        ABSL_ASSIGN_OR_RETURN(const std::string name, toolkit_.targets.Add(file.text, file.path));
        toolkit_.extensions.push_back({Extension::Kind::kTarget, name, file.path});
        continue;
      }
      ABSL_ASSIGN_OR_RETURN(Rule rule, ParseRule(file.text, file.path, vocabulary_));
      rule.plugin = file.path;
      toolkit_.extensions.push_back({Extension::Kind::kRule, rule.name, file.path});
      toolkit_.rules.push_back(std::move(rule));
    }
    return absl::OkStatus();
  }

  // Flags and the journal know passes and rules by name alone.
  absl::Status CheckNames() const {
    std::map<std::string, std::string> owners = {{"all", "qconv"}, {"config", "qconv"}};
    for (const Pass& pass : toolkit_.passes.passes()) owners[pass.name] = "a built-in pass";
    for (const Rule& rule : toolkit_.rules) {
      if (rule.plugin.empty()) owners[rule.name] = "a built-in rule";
    }
    for (const Extension& extension : toolkit_.extensions) {
      if (extension.kind == Extension::Kind::kTarget) continue;
      if (extension.name.empty()) return BadInput(extension.file, ": the rule needs a name");
      const auto [owner, is_new] = owners.emplace(extension.name, extension.ToString());
      if (is_new) continue;
      return BadInput(extension.ToString(), ": its name is taken by ", owner->second,
                      "; give it another");
    }
    return absl::OkStatus();
  }

  Toolkit toolkit_{BuiltinOps()};
  Vocabulary vocabulary_ = BuiltinVocabulary();
  std::vector<Pass> passes_;  // they follow the built-in ones of their stages
  std::set<fs::path> loaded_;
};

}  // namespace

absl::StatusOr<Toolkit> LoadToolkit(const std::vector<std::string>& plugins) {
  return Loader().Load(plugins);
}

}  // namespace qconv
