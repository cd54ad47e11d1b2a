// Preloaded into qconv by the tests. It counts the calls that change a folder or wait for the disk.
// At the one that QCONV_KILL_AT numbers it kills the process, and from QCONV_FULL_AT on the disk
// has no room for a new name. With QCONV_NO_LINKS, the file system has no symbolic links.

#include <dlfcn.h>
#include <sys/types.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace {

bool Reached(const char* variable, long count) {
  const char* text = std::getenv(variable);
  return text != nullptr && count >= std::strtol(text, nullptr, 10);
}

int Fail(int error) {
  errno = error;
  return -1;
}

long Count() {
  static long count = 0;
  if (Reached("QCONV_KILL_AT", ++count)) std::raise(SIGKILL);
  return count;
}

template <typename... Arguments>
int Call(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <typename... Arguments>
int Free(const char* name, Arguments... arguments) {
  Count();
  return Call(name, arguments...);
}

template <typename... Arguments>
int TakeRoom(const char* name, Arguments... arguments) {
  return Reached("QCONV_FULL_AT", Count()) ? Fail(ENOSPC) : Call(name, arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

int fsync(int file) { return TakeRoom("fsync", file); }
int mkdir(const char* path, mode_t mode) noexcept { return TakeRoom("mkdir", path, mode); }
int link(const char* from, const char* to) noexcept { return TakeRoom("link", from, to); }
int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  return TakeRoom("linkat", from_folder, from, to_folder, to, flags);
}
int symlink(const char* target, const char* path) noexcept {
  return Reached("QCONV_NO_LINKS", 1) ? Fail(EPERM) : TakeRoom("symlink", target, path);
}
int rename(const char* from, const char* to) noexcept { return Free("rename", from, to); }
int remove(const char* path) noexcept { return Free("remove", path); }
int unlinkat(int folder, const char* path, int flags) noexcept {
  return Free("unlinkat", folder, path, flags);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
