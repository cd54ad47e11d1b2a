// Preloaded into qconv by the tests. It counts the calls that rename a file or wait for the disk.
// At the one that QCONV_KILL_AT numbers it raises QCONV_SIGNAL, and from QCONV_FULL_AT on the disk
// is full. With QCONV_NO_MAPPING, a draft cannot be mapped. QCONV_TRUNCATE names a file that is
// cut to QCONV_KEEP bytes when the first draft is written.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <tuple>

namespace {

long Setting(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

bool Reached(const char* variable, long count) {
  return Setting(variable) > 0 && count >= Setting(variable);
}

long Count() {
  static long count = 0;
  if (Reached("QCONV_KILL_AT", ++count)) std::raise(static_cast<int>(Setting("QCONV_SIGNAL")));
  return count;
}

bool IsDraft(int file) {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), error)
             .extension() == ".tmp";
}

template <typename Result, typename... Arguments>
Result Call(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

int fsync(int file) {
  if (!Reached("QCONV_FULL_AT", Count())) return Call<int>("fsync", file);
  errno = ENOSPC;
  return -1;
}

int rename(const char* from, const char* to) noexcept {
  Count();
  return Call<int>("rename", from, to);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  if (const char* path = std::getenv("QCONV_TRUNCATE"))
    std::ignore = truncate(path, Setting("QCONV_KEEP"));
  return Call<ssize_t>("pwrite", file, bytes, size, offset);
}

void* mmap(void* start, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if (file < 0 || Setting("QCONV_NO_MAPPING") == 0 || !IsDraft(file))
    return Call<void*>("mmap", start, size, protection, flags, file, offset);
  errno = ENOMEM;
  return MAP_FAILED;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
