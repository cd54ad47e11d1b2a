#ifndef QCONV_KERNELS_THREAD_POOL_H_
#define QCONV_KERNELS_THREAD_POOL_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace qconv {

// Splits loops over a fixed set of threads. One caller at a time.
class ThreadPool {
 public:
  // The calling thread is one of `threads`. Zero means one for each core.
  explicit ThreadPool(int threads = 1);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Calls `task` for each index below `count`, and returns when all calls have. `work` estimates
  // their total in multiply-adds: waking threads for less than a little costs more than it saves.
  void ForEach(int64_t count, int64_t work, const std::function<void(int64_t)>& task);

 private:
  void Serve();
  void Drain(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void(int64_t)>* task_ = nullptr;
  int64_t count_ = 0;
  int64_t next_ = 0;
  int64_t finished_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace qconv

#endif  // QCONV_KERNELS_THREAD_POOL_H_
