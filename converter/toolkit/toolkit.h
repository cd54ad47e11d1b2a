#ifndef QCONV_TOOLKIT_TOOLKIT_H_
#define QCONV_TOOLKIT_TOOLKIT_H_

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/progress.h"
#include "converter/match/rule.h"
#include "converter/ops/registry.h"
#include "converter/rewrite/pass_manager.h"
#include "converter/target/catalog.h"

namespace qconv {

// One thing that a plugin adds.
struct Extension {
  enum class Kind : uint8_t { kRule, kPass, kTarget };

  Kind kind;
  std::string name;
  std::string file;

  std::string_view kind_name() const {
    return std::array{"rule", "pass", "target"}.at(static_cast<size_t>(kind));
  }
  std::string ToString() const { return AuthorText(kind_name(), name, file); }
  int64_t CountEdits(const Journal& journal) const {
    return std::ranges::count_if(journal.edits, [&](const EditRecord& edit) {
      return edit.plugin == file && (kind == Kind::kRule ? edit.rule : edit.pass) == name;
    });
  }
};

// What qconv knows and can do. The caller fills it, so that others can add to it.
struct Toolkit {
  OpRegistry ops;
  std::vector<Rule> rules;
  PassManager passes;
  Catalog targets;
  std::vector<Extension> extensions;
  Progress progress;
  // Takes text that is wanted at once, even if the command fails later.
  std::function<void(std::string_view)> trace;

  // `files`, and those that the plugins and the profile came from. No output may replace them.
  std::vector<std::string> WithOwnFiles(std::vector<std::string> files,
                                        const Profile& profile = {}) const {
    files.push_back(profile.file);
    for (const Extension& extension : extensions) files.push_back(extension.file);
    return files;
  }
};

// What `qconv passes` lists.
struct Pipeline {
  std::vector<Pass> passes;
  std::vector<Rule> rules;
};

}  // namespace qconv

#endif  // QCONV_TOOLKIT_TOOLKIT_H_
