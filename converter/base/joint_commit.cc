#include "converter/base/joint_commit.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "converter/base/status.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

// A hidden folder that holds old/ and new/, each with the files under their own names, and the
// link `now` to one of the two. Its methods throw fs::filesystem_error.
class Switch {
 public:
  explicit Switch(const fs::path& first)
      : folder_(first.parent_path()),
        name_(absl::StrCat(".", first.filename().string(), ".qconv")),
        own_(folder_ / name_) {}

  // Changes nothing that the user sees.
  void Prepare(const std::vector<AtomicFile*>& files) const {
    fs::create_directories(own_ / "old");
    fs::create_directories(own_ / "new");
    fs::create_symlink("old", own_ / "now");
    for (const AtomicFile* file : files) {
      const fs::path name = fs::path(file->path()).filename();
      if (fs::exists(file->path())) fs::create_hard_link(file->path(), own_ / "old" / name);
      if (!file->LinkAs(own_ / "new" / name))
        throw fs::filesystem_error("link", std::error_code(errno, std::generic_category()));
    }
  }

  void Throw() const {
    for (const fs::path& name : Names()) Point(folder_ / name, name_ / "now" / name);
    Point(own_ / "now", "new");
  }

  void Dismantle() const {
    for (const fs::path& name : Names()) {
      const fs::path seen = folder_ / name;
      if (!fs::is_symlink(seen) || fs::read_symlink(seen) != name_ / "now" / name) continue;
      if (fs::exists(seen)) {
        fs::rename(own_ / "now" / name, seen);
      } else {
        fs::remove(seen);
      }
    }
    fs::remove_all(own_);
  }

  bool exists() const {
    std::error_code error;
    return fs::is_directory(fs::symlink_status(own_, error));
  }

 private:
  std::vector<fs::path> Names() const {
    std::vector<fs::path> names;
    if (!fs::exists(own_ / "new")) return names;
    for (const fs::directory_entry& entry : fs::directory_iterator(own_ / "new"))
      names.push_back(entry.path().filename());
    return names;
  }

  void Point(const fs::path& link, const fs::path& target) const {
    fs::create_symlink(target, own_ / "next");
    fs::rename(own_ / "next", link);
  }

  fs::path folder_;
  fs::path name_;
  fs::path own_;
};

absl::Status Failure(const std::string& path, const fs::filesystem_error& error) {
  return BadInput(path, ": cannot replace the file: ", error.code().message(),
                  "; check that its folder is writable and has room");
}

bool LacksLinks(const fs::filesystem_error& error) {
  return error.code() == std::errc::operation_not_permitted ||
         error.code() == std::errc::operation_not_supported ||
         error.code() == std::errc::function_not_supported;
}

absl::Status CommitInTurn(const std::vector<AtomicFile*>& files) {
  for (AtomicFile* file : files) ABSL_RETURN_IF_ERROR(file->Commit());
  return absl::OkStatus();
}

}  // namespace

absl::Status CommitTogether(const std::vector<AtomicFile*>& files) {
  for (AtomicFile* file : files) ABSL_RETURN_IF_ERROR(file->Sync());
  const auto is_link = [](const AtomicFile* file) {
    std::error_code error;
    return fs::is_symlink(file->path(), error);
  };
  if (files.size() == 1 || std::ranges::any_of(files, is_link)) return CommitInTurn(files);
  const std::string& first = files.front()->path();
  try {
    const Switch files_switch(first);
    files_switch.Prepare(files);
    files_switch.Throw();
  } catch (const fs::filesystem_error& error) {
    ABSL_RETURN_IF_ERROR(TidyInterruptedCommit(first));
    return LacksLinks(error) ? CommitInTurn(files) : Failure(first, error);
  }
  return TidyInterruptedCommit(first);
}

absl::Status TidyInterruptedCommit(const std::string& first) {
  try {
    if (const Switch left(first); left.exists()) left.Dismantle();
    return absl::OkStatus();
  } catch (const fs::filesystem_error& error) {
    return Failure(first, error);
  }
}

}  // namespace qconv
