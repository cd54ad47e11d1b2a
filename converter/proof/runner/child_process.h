#ifndef QCONV_PROOF_RUNNER_CHILD_PROCESS_H_
#define QCONV_PROOF_RUNNER_CHILD_PROCESS_H_

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "converter/base/status.h"

namespace qconv {

// A shell command that is spoken to in lines, with a scratch folder that ends with it.
class ChildProcess {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  static absl::StatusOr<std::unique_ptr<ChildProcess>> Start(const std::string& command);

  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // Closes its input, waits a moment, and kills what is left of it.
  ~ChildProcess();

  const std::filesystem::path& folder() const { return folder_; }

  // If the process has ended, the next Receive says so.
  void Send(const std::string& line) const;
  // Fails with DeadlineExceeded, or with Unavailable if the process has ended.
  absl::StatusOr<std::string> Receive(Deadline deadline);

 private:
  ChildProcess() = default;

  // Appends to `text` what the descriptor has. Returns false at its end.
  static bool Drain(int descriptor, std::string& text);
  absl::Status Ended();

  std::filesystem::path folder_;
  pid_t process_ = 0;
  int talk_ = -1;    // its standard input and output
  int errors_ = -1;  // its standard error
  std::string unread_;
  std::string last_errors_;
};

}  // namespace qconv

#endif  // QCONV_PROOF_RUNNER_CHILD_PROCESS_H_
