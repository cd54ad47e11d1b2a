#include "converter/cli/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "converter/base/atomic_file.h"
#include "converter/base/mapped_file.h"
#include "converter/cli/cli.h"

namespace qconv {
namespace {

void RemoveDraftsAndEnd(int signal) {
  AtomicFile::RemoveAllDrafts();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// The signal comes from a thread's own read of a mapping, and so never from inside the allocator.
void ReportLostMapping(int /*signal*/) {
  static std::atomic_flag is_reported;
  if (is_reported.test_and_set()) pause();
  const absl::Status changed = MappedFile::CheckNoneChanged();
  const std::string message = absl::StrCat(
      "error: ",
      changed.ok()
          ? "an input could no longer be read from its disk; check the disk, and run qconv again"
          : changed.message(),
      "\n");
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  AtomicFile::RemoveAllDrafts();
  _exit(kExitBadInput);
}

}  // namespace

void HandleSignals() {
  // Past a file size limit, a write should fail with a message, not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  // NOLINTNEXTLINE(bugprone-signal-handler): see the handler
  std::signal(SIGBUS, ReportLostMapping);
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    // nohup, for one, hands a signal down as ignored.
    if (std::signal(signal, RemoveDraftsAndEnd) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace qconv
