#include "converter/base/thread_pool.h"

#include <algorithm>
#include <chrono>

#include "hwy/cache_control.h"

namespace qconv {
namespace {

int CoreCount() { return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1); }

// Yields now and then, in case there are more threads than cores.
void Spin(int turn) {
  constexpr int kTurnsPerYield = 256;
  if (turn % kTurnsPerYield == 0) return std::this_thread::yield();
  hwy::Pause();
}

}  // namespace

ThreadPool::ThreadPool(int threads) : shares_(threads == 0 ? CoreCount() : threads) {
  for (int i = 1; i < this->threads(); ++i) workers_.emplace_back([this, i] { Serve(i); });
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  phase_ += 2;
  phase_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::ForEach(int64_t count, int64_t work, Task task) {
  constexpr int64_t kLeastSharedWork = 1 << 20;
  if (workers_.empty() || count < 2 || work < kLeastSharedWork) {
    for (int64_t index = 0; index < count; ++index) task(index);
    return;
  }
  task_ = &task;
  for (int i = 0; i < threads(); ++i) {
    shares_[i].next.store(count * i / threads(), std::memory_order_relaxed);
    shares_[i].end = count * (i + 1) / threads();
  }
  ++phase_;
  phase_.notify_all();
  Drain(0);
  ++phase_;
  for (int turn = 1; joined_ != 0; ++turn) Spin(turn);
}

// Layers follow each other within microseconds, and waking a sleeping thread takes longer.
uint32_t ThreadPool::AwaitChange(uint32_t seen) const {
  constexpr std::chrono::microseconds kPatience{500};
  const auto start = std::chrono::steady_clock::now();
  for (int turn = 1; phase_ == seen; ++turn) {
    Spin(turn);
    if (turn % 64 == 0 && std::chrono::steady_clock::now() - start > kPatience) phase_.wait(seen);
  }
  return phase_;
}

void ThreadPool::Serve(int thread) {
  for (uint32_t phase = 0; !stopping_;) {
    phase = AwaitChange(phase);
    if (phase % 2 == 0) continue;
    // Either the caller sees this thread as joined, or this thread sees the loop as closed.
    ++joined_;
    if (phase_ == phase) Drain(thread);
    --joined_;
  }
}

void ThreadPool::Drain(int thread) {
  for (int i = 0; i < threads(); ++i) {
    Share& share = shares_[(thread + i) % threads()];
    while (share.next.load(std::memory_order_relaxed) < share.end) {
      const int64_t index = share.next.fetch_add(1, std::memory_order_relaxed);
      if (index < share.end) (*task_)(index);
    }
  }
}

}  // namespace qconv
