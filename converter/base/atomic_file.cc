#include "converter/base/atomic_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

// A file with no name leaves nothing behind when the process is killed. Not every system has them.
int OpenNameless([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (access("/proc/self/fd", R_OK) == 0) {
    return open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  }
#endif
  return -1;
}

// The disk then works while the next part is computed, and Sync has little left to wait for.
void StartFlush([[maybe_unused]] int descriptor, [[maybe_unused]] int64_t offset,
                [[maybe_unused]] int64_t count) {
#ifdef SYNC_FILE_RANGE_WRITE
  constexpr int64_t kWorthACall = 1 << 19;
  if (count >= kWorthACall) sync_file_range(descriptor, offset, count, SYNC_FILE_RANGE_WRITE);
#endif
}

}  // namespace

absl::StatusOr<std::unique_ptr<AtomicFile>> AtomicFile::Create(const std::string& path) {
  const fs::path target = Resolved(path);
  std::error_code error;
  if (!target.has_filename() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    return BadInput(path, ": cannot write over a folder or a device; name an ordinary file");
  }
  std::unique_ptr<AtomicFile> file(new AtomicFile);
  file->given_path_ = path;
  file->final_path_ = target;
  file->descriptor_ = OpenNameless(target.parent_path());
  file->temporary_path_ =
      target.parent_path() / absl::StrCat(".qconv-", getpid(), "-", absl::Hex(file.get()), ".tmp");
  if (file->descriptor_ >= 0) {
    file->draft_path_ = absl::StrCat("/proc/self/fd/", file->descriptor_);
    return file;
  }
  file->draft_path_ = file->temporary_path_;
  file->descriptor_ = open(file->draft_path_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  if (file->descriptor_ < 0) return file->Failure("create");
  return file;
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(temporary_path_.c_str());
}

absl::Status AtomicFile::WriteAt(int64_t offset, std::string_view bytes) {
  const int64_t start = offset;
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return Failure("write");
    bytes.remove_prefix(written);
    offset += written;
  }
  size_ = std::max(size_, offset);
  StartFlush(descriptor_, start, offset - start);
  return absl::OkStatus();
}

void AtomicFile::Rename(const std::string& path) {
  given_path_ = path;
  final_path_ = fs::path(final_path_).replace_filename(fs::path(path).filename());
}

absl::Status AtomicFile::Sync() {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : Failure("write");
}

bool AtomicFile::LinkAs(const std::string& path) const {
  return linkat(AT_FDCWD, draft_path_.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

absl::Status AtomicFile::Commit() {
  ABSL_RETURN_IF_ERROR(Sync());
  const bool nameless = draft_path_ != temporary_path_;
  if (nameless && !LinkAs(temporary_path_)) return Failure("create");
  if (std::rename(temporary_path_.c_str(), final_path_.c_str()) != 0) return Failure("replace");
  return absl::OkStatus();
}

absl::Status AtomicFile::Failure(std::string_view action) const {
  return BadInput(given_path_, ": cannot ", action, " the file: ", std::strerror(errno),
                  "; check that its folder exists, is writable and has room");
}

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  return fs::equivalent(a, b, error) || Resolved(a) == Resolved(b);
}

absl::Status CheckNoOverwrite(const std::vector<std::string>& outputs,
                              std::vector<std::string> inputs) {
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    for (const std::string& input : inputs) {
      if (!input.empty() && IsSameFile(output, input)) {
        return BadInput(output, ": writing here would overwrite ", input, "; choose another path");
      }
    }
    inputs.push_back(output);
  }
  return absl::OkStatus();
}

}  // namespace qconv
