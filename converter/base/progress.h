#ifndef QCONV_BASE_PROGRESS_H_
#define QCONV_BASE_PROGRESS_H_

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

namespace qconv {

// Tells whoever waits how far long work has come.
class Progress {
 public:
  using Listener = std::function<void(std::string_view task, int64_t done, int64_t total)>;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  // `total` is 0 if the task has no steps to count.
  void operator()(std::string_view task, int64_t done = 0, int64_t total = 0) const {
    if (listener_) listener_(task, done, total);
  }

 private:
  Listener listener_;
};

}  // namespace qconv

#endif  // QCONV_BASE_PROGRESS_H_
