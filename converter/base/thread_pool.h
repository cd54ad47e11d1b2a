#ifndef QCONV_BASE_THREAD_POOL_H_
#define QCONV_BASE_THREAD_POOL_H_

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace qconv {

// Splits loops over a fixed set of threads. One caller at a time.
//
// Each thread starts on its own stretch of the indices, so from one layer to the next it keeps
// working on the same part of an image, which is in its cache. Then it helps the others.
class ThreadPool {
 public:
  using Task = absl::FunctionRef<void(int64_t)>;

  // The calling thread is one of `threads`. Zero means one for each core.
  explicit ThreadPool(int threads = 1);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int threads() const { return static_cast<int>(shares_.size()); }

  // Calls `task` for each index below `count`, and returns when all calls have. `work` estimates
  // their total in multiply-adds: sharing less than a little costs more than it saves.
  void ForEach(int64_t count, int64_t work, Task task);

 private:
  struct alignas(128) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  void Serve(int thread);
  uint32_t AwaitChange(uint32_t seen) const;
  void Drain(int thread);

  std::vector<Share> shares_;
  const Task* task_ = nullptr;
  std::atomic<uint32_t> phase_ = 0;  // odd while a loop may be joined
  std::atomic<int> joined_ = 0;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace qconv

#endif  // QCONV_BASE_THREAD_POOL_H_
