#include "converter/base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

#include "absl/cleanup/cleanup.h"

namespace qconv {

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
  if (start == MAP_FAILED) return BadInput("cannot map the file: ", std::strerror(errno));
  std::shared_ptr<const MappedFile> file(
      new MappedFile(std::string_view(static_cast<const char*>(start), info.st_size)));
  if (file->bytes().starts_with("version https://git-lfs.")) {
    return BadInput("this is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  return file;
}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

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
