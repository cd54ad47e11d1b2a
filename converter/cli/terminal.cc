#include "converter/cli/terminal.h"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <ostream>
#include <string_view>

#include "converter/base/text.h"

namespace qconv {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr std::string_view kEraseLine = "\r\x1b[K";
constexpr std::string_view kNoColour = "\x1b[0m";

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string_view ColourOf(Tone tone) {
  constexpr std::array kColours = {"", "\x1b[32m", "\x1b[33m", "\x1b[1;31m"};
  return kColours.at(static_cast<size_t>(tone));
}

}  // namespace

Terminal::Terminal(std::ostream& stream, bool is_terminal)
    : stream_(stream),
      can_redraw_(is_terminal && Variable("TERM") != "dumb"),
      has_colour_(can_redraw_ && Variable("NO_COLOR").empty()) {}

void Terminal::Line(Tone tone, std::string_view lead, std::string_view rest) {
  ClearProgress();
  const bool is_coloured = has_colour_ && tone != Tone::kPlain;
  stream_ << (is_coloured ? ColourOf(tone) : "") << Printable(lead)
          << (is_coloured ? kNoColour : "") << Printable(rest) << '\n'
          << std::flush;
}

void Terminal::ShowProgress(std::string_view task, int64_t done, int64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (!can_redraw_ || (task == task_ && now < next_progress_)) return;
  task_ = task;
  next_progress_ = now + kRedrawInterval;
  shows_progress_ = true;
  stream_ << kEraseLine << task;
  if (total > 0) {
    stream_ << ' ' << done + 1 << '/' << total;
  } else if (done > 0) {
    stream_ << ' ' << done;
  }
  stream_ << "..." << std::flush;
}

void Terminal::ClearProgress() {
  if (shows_progress_) stream_ << kEraseLine << std::flush;
  shows_progress_ = false;
}

}  // namespace qconv
