#include "converter/base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace qconv {
namespace {

struct Mappings {
  std::mutex mutex;
  std::set<const MappedFile*> live;
  std::string changed;  // the path of one that is gone
};

Mappings& AllMappings() {
  static Mappings mappings;
  return mappings;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const MappedFile>> MappedFile::Open(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) {
    return BadInput("cannot open the file: ", std::strerror(errno), "; check the path");
  }
  const absl::Cleanup closer = [descriptor] { close(descriptor); };

  struct stat info{};
  if (fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode)) {
    return BadInput(S_ISDIR(info.st_mode) ? "this is a folder" : "this is not an ordinary file",
                    "; name a file");
  }
  if (info.st_size == 0) return BadInput("the file is empty; export or copy it again");

  const void* start = mmap(nullptr, info.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) {
    return NoRoom("cannot map the file into memory: ", std::strerror(errno),
                  "; raise the limit of `ulimit -v`, or use a folder on a local disk");
  }
  std::shared_ptr<const MappedFile> file(
      new MappedFile(path, info, std::string_view(static_cast<const char*>(start), info.st_size)));
  if (file->bytes().starts_with("version https://git-lfs.")) {
    return BadInput("this is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  return file;
}

MappedFile::MappedFile(std::string path, const struct stat& info, std::string_view bytes)
    : path_(std::move(path)), opened_(info), bytes_(bytes) {
  const std::scoped_lock lock(AllMappings().mutex);
  AllMappings().live.insert(this);
}

MappedFile::~MappedFile() {
  munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  const std::scoped_lock lock(AllMappings().mutex);
  AllMappings().live.erase(this);
  if (HasChanged()) AllMappings().changed = std::move(path_);
}

// A file that was removed, or replaced by a rename, stays whole under its mapping.
bool MappedFile::HasChanged() const {
  struct stat now{};
  return stat(path_.c_str(), &now) == 0 && now.st_ino == opened_.st_ino &&
         (now.st_size != opened_.st_size || now.st_mtim.tv_sec != opened_.st_mtim.tv_sec ||
          now.st_mtim.tv_nsec != opened_.st_mtim.tv_nsec);
}

absl::Status MappedFile::CheckNoneChanged() {
  Mappings& mappings = AllMappings();
  const std::scoped_lock lock(mappings.mutex);
  for (const MappedFile* file : mappings.live) {
    if (file->HasChanged()) mappings.changed = file->path_;
  }
  if (mappings.changed.empty()) return absl::OkStatus();
  return BadInput(mappings.changed,
                  ": the file was changed or truncated while qconv was reading it; let the program "
                  "that writes it finish, and run qconv again");
}

void MappedFile::Release(std::string_view part) const {
  // A fault maps the pages around it too, which adds up over many large parts.
  constexpr size_t kReach = size_t{2} << 20;
  const size_t offset = part.data() - bytes_.data();
  const size_t margin = part.size() < kReach / 32 ? sysconf(_SC_PAGESIZE) : kReach;
  const size_t begin = offset / margin * margin;
  const size_t end = std::min(bytes_.size(), (offset + part.size() + margin - 1) / margin * margin);
  madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, MADV_DONTNEED);
}

}  // namespace qconv
