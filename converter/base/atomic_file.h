#ifndef QCONV_BASE_ATOMIC_FILE_H_
#define QCONV_BASE_ATOMIC_FILE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"

namespace qconv {

// A file that appears under its name whole, at Commit, or not at all.
class AtomicFile {
 public:
  static absl::StatusOr<std::unique_ptr<AtomicFile>> Create(const std::string& path);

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

  // Waits until the content is on the disk, which is when a full one shows.
  absl::Status Sync();
  // Gives the draft a name beside its own. On failure, errno tells why.
  bool LinkAs(const std::string& path) const;
  absl::Status Commit();

 private:
  AtomicFile() = default;
  absl::Status Failure(std::string_view action) const;

  std::string given_path_;
  std::string final_path_;  // links resolved
  std::string draft_path_;
  std::string temporary_path_;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

// Whether two paths lead to one file, existing or not.
bool IsSameFile(const std::string& a, const std::string& b);

// Fails if any of `outputs` is one of `inputs`, or another of `outputs`. Empty paths are skipped.
absl::Status CheckNoOverwrite(const std::vector<std::string>& outputs,
                              std::vector<std::string> inputs);

}  // namespace qconv

#endif  // QCONV_BASE_ATOMIC_FILE_H_
