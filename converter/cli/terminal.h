#ifndef QCONV_CLI_TERMINAL_H_
#define QCONV_CLI_TERMINAL_H_

#include <chrono>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include "converter/base/progress.h"
#include "converter/driver/report/summary.h"

namespace qconv {

// One of the program's two output streams. Colour and progress appear only on a terminal.
class Terminal {
 public:
  // Reads NO_COLOR and TERM.
  Terminal(std::ostream& stream, bool is_terminal);

  // Text may come from a model, so control characters are escaped. `lead` is in the colour of
  // `tone`.
  void Line(Tone tone, std::string_view lead, std::string_view rest = "");
  void Line(std::string_view text = "") { Line(Tone::kPlain, "", text); }
  std::ostream& stream() { return stream_; }

  // Keeps one line up to date, until it is cleared.
  void ShowProgress(std::string_view task, int64_t done, int64_t total);
  void ClearProgress();

 private:
  std::ostream& stream_;
  bool can_redraw_;
  bool has_colour_;
  bool shows_progress_ = false;
  std::string task_;
  std::chrono::steady_clock::time_point next_progress_;
};

}  // namespace qconv

#endif  // QCONV_CLI_TERMINAL_H_
