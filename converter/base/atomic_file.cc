#include "converter/base/atomic_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "converter/base/mapped_file.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

fs::path Resolved(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : resolved;
}

// The paths of the drafts. A signal handler can take no lock, so each has a slot of its own.
std::array<std::atomic<const char*>, 256> live_drafts;

void SwapLiveDraft(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : live_drafts) {
    if (const char* expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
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

absl::StatusOr<std::unique_ptr<AtomicFile>> AtomicFile::Create(const std::string& path,
                                                               const std::string& like) {
  const fs::path target = Resolved(path);
  std::error_code error;
  if (!target.has_filename() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
    return BadInput(path, ": cannot write over a folder or a device; name an ordinary file");
  }
  std::unique_ptr<AtomicFile> file(new AtomicFile);
  file->given_path_ = path;
  file->final_path_ = target;
  file->draft_path_ =
      target.parent_path() /
      absl::StrCat(".qconv-", getpid(), "-", absl::Hex(std::random_device()()), ".tmp");
  struct stat old{};
  if (stat((like.empty() ? path : like).c_str(), &old) == 0)
    file->permissions_ = old.st_mode & 0777;
  file->descriptor_ = open(file->draft_path_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC,
                           file->permissions_ ? 0600 : 0666);
  if (file->descriptor_ < 0) return file->Failure("create");
  SwapLiveDraft(nullptr, file->draft_path_.c_str());
  // Only root may give a file away. Anyone may give it to a group of theirs.
  if (file->permissions_)
    std::ignore = fchown(file->descriptor_, geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
  return file;
}

void AtomicFile::RemoveAllDrafts() {
  for (const std::atomic<const char*>& slot : live_drafts) {
    if (const char* path = slot) unlink(path);
  }
}

AtomicFile::~AtomicFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(draft_path_.c_str());
  SwapLiveDraft(draft_path_.c_str(), nullptr);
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
  if (std::exchange(synced_, true)) return absl::OkStatus();
  // A file system without permissions refuses this, and has none to lose.
  if (permissions_) fchmod(descriptor_, *permissions_);
  return fsync(descriptor_) == 0 ? MappedFile::CheckNoneChanged() : Failure("write");
}

absl::Status AtomicFile::Commit() {
  ABSL_RETURN_IF_ERROR(Sync());
  return std::rename(draft_path_.c_str(), final_path_.c_str()) == 0 ? absl::OkStatus()
                                                                    : Failure("replace");
}

absl::Status AtomicFile::Failure(std::string_view action) const {
  return BadInput(given_path_, ": cannot ", action, " the file: ", std::strerror(errno),
                  "; check that its folder exists, is writable and has room");
}

absl::Status CommitInTurn(const std::vector<AtomicFile*>& files) {
  for (AtomicFile* file : files) ABSL_RETURN_IF_ERROR(file->Sync());
  const int folder =
      open(Resolved(files.back()->path()).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  const absl::Cleanup unlock = [folder] { close(folder); };
  flock(folder, LOCK_EX);
  for (AtomicFile* file : files) ABSL_RETURN_IF_ERROR(file->Commit());
  return absl::OkStatus();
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
