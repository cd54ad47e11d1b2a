#include "converter/kernels/thread_pool.h"

namespace qconv {

ThreadPool::ThreadPool(int threads) {
  if (threads == 0) threads = static_cast<int>(std::thread::hardware_concurrency());
  for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { Serve(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::ForEach(int64_t count, int64_t work, const std::function<void(int64_t)>& task) {
  constexpr int64_t kLeastSharedWork = 1 << 20;
  if (workers_.empty() || count < 2 || work < kLeastSharedWork) {
    for (int64_t index = 0; index < count; ++index) task(index);
    return;
  }
  std::unique_lock lock(mutex_);
  task_ = &task;
  count_ = count;
  next_ = finished_ = 0;
  changed_.notify_all();
  Drain(lock);
  changed_.wait(lock, [this] { return finished_ == count_; });
}

void ThreadPool::Serve() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    Drain(lock);
    changed_.wait(lock, [this] { return stopping_ || next_ < count_; });
  }
}

void ThreadPool::Drain(std::unique_lock<std::mutex>& lock) {
  while (next_ < count_) {
    const int64_t index = next_++;
    lock.unlock();
    (*task_)(index);
    lock.lock();
    if (++finished_ == count_) changed_.notify_all();
  }
}

}  // namespace qconv
