#include "converter/proof/runner/child_process.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "absl/strings/ascii.h"

namespace qconv {
namespace {

constexpr size_t kLongestLine = 1 << 20;
constexpr size_t kLongestLastWords = 300;
constexpr auto kTimeToLeave = std::chrono::seconds(2);

// If qconv is killed, the command sees the end of its input, and this shell removes the folder.
constexpr const char* kSupervisor = R"(trap 'rm -rf "$1"' EXIT; /bin/sh -c "$2")";

absl::Status CannotStart(int error) {
  return NoRoom("cannot start the runner: ", std::strerror(error),
                "; check that the folder for temporary files is writable");
}

}  // namespace

absl::StatusOr<std::unique_ptr<ChildProcess>> ChildProcess::Start(const std::string& command) {
  std::unique_ptr<ChildProcess> child(new ChildProcess);
  std::error_code error;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(error);
  if (error) return CannotStart(error.value());
  std::string folder = std::filesystem::absolute(temporary / "qconv-proof-XXXXXX", error);
  if (mkdtemp(folder.data()) == nullptr) return CannotStart(errno);
  child->folder_ = folder;

  // Unlike a pipe, a socket can be written to with no SIGPIPE.
  std::array talk = {-1, -1};
  std::array errors = {-1, -1};
  int failure = 0;
  for (std::array<int, 2>* ends : {&talk, &errors}) {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends->data()) != 0) failure = errno;
  }
  child->talk_ = talk[0];
  child->errors_ = errors[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, talk[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, talk[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::array<std::string, 6> words = {"/bin/sh", "-c", kSupervisor, "sh", folder, command};
  std::array<char*, words.size() + 1> arguments{};
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  if (failure == 0) {
    failure = posix_spawn(&child->process_, arguments[0], &actions, &attributes, arguments.data(),
                          environ);
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(talk[1]);
  close(errors[1]);
  if (failure != 0) return CannotStart(failure);
  return child;
}

ChildProcess::~ChildProcess() {
  if (process_ > 0) {
    shutdown(talk_, SHUT_WR);
    const Deadline deadline = Deadline::clock::now() + kTimeToLeave;
    while (Receive(deadline).ok()) {
    }
    kill(-process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  close(talk_);
  close(errors_);
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void ChildProcess::Send(const std::string& line) const {
  const std::string text = line + "\n";
  send(talk_, text.data(), text.size(), MSG_NOSIGNAL);
}

bool ChildProcess::Drain(int descriptor, std::string& text) {
  std::array<char, 4096> buffer{};
  const ssize_t count = recv(descriptor, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count <= 0) return false;
  if (text.size() > kLongestLine) text.erase(0, kLongestLine / 2);
  text.append(buffer.data(), count);
  return true;
}

absl::Status ChildProcess::Ended() {
  Drain(errors_, last_errors_);
  std::string_view words = absl::StripAsciiWhitespace(last_errors_);
  words = words.substr(words.rfind('\n') + 1).substr(0, kLongestLastWords);
  return absl::UnavailableError(
      absl::StrCat("the runner ended", words.empty() ? "" : ", saying: ", words));
}

absl::StatusOr<std::string> ChildProcess::Receive(Deadline deadline) {
  std::array<pollfd, 2> watched = {{{talk_, POLLIN}, {errors_, POLLIN}}};
  while (Deadline::clock::now() < deadline) {
    if (const size_t end = unread_.find('\n'); end != std::string::npos) {
      std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      return line;
    }
    if (poll(watched.data(), watched.size(), /*timeout=*/100) <= 0) continue;
    if (watched[1].revents != 0 && !Drain(errors_, last_errors_)) watched[1].fd = -1;
    if (watched[0].revents != 0 && !Drain(talk_, unread_)) return Ended();
  }
  return absl::DeadlineExceededError("the runner hangs");
}

}  // namespace qconv
