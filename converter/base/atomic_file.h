#ifndef QCONV_BASE_ATOMIC_FILE_H_
#define QCONV_BASE_ATOMIC_FILE_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"

namespace qconv {

// A file that appears under its name whole, at Commit, or not at all. Until then it is a hidden
// draft in the same folder.
class AtomicFile {
 public:
  // It gets the permissions of the file at `like`, if there is one: by default, the one it
  // replaces.
  static absl::StatusOr<std::unique_ptr<AtomicFile>> Create(const std::string& path,
                                                            const std::string& like = "");

  // For a signal handler, since a signal that ends the process runs no destructor.
  static void RemoveAllDrafts();

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  absl::Status Append(std::string_view bytes) { return WriteAt(size_, bytes); }
  absl::Status WriteAt(int64_t offset, std::string_view bytes);

  // Where what has been appended can be read before Commit.
  const std::string& draft_path() const { return draft_path_; }

  // As the caller named it.
  const std::string& path() const { return given_path_; }
  int64_t size() const { return size_; }
  // For a file that is named after its content. The folder must stay the same.
  void Rename(const std::string& path);

  // Waits until the content is on the disk, which is when a full one shows. Fails too if an input
  // has changed since it was opened, as the content may then be a mixture.
  absl::Status Sync();
  absl::Status Commit();

 private:
  AtomicFile() = default;
  absl::Status Failure(std::string_view action) const;

  std::string given_path_;
  std::string final_path_;  // links resolved
  std::string draft_path_;
  std::optional<mode_t> permissions_;
  bool synced_ = false;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

// Renames the files of one folder in turn, while no other qconv does so there. A kill may stop it
// between two.
absl::Status CommitInTurn(const std::vector<AtomicFile*>& files);

// Whether two paths lead to one file, existing or not.
bool IsSameFile(const std::string& a, const std::string& b);

// Fails if any of `outputs` is one of `inputs`, or another of `outputs`. Empty paths are skipped.
absl::Status CheckNoOverwrite(const std::vector<std::string>& outputs,
                              std::vector<std::string> inputs);

}  // namespace qconv

#endif  // QCONV_BASE_ATOMIC_FILE_H_
