// A program of its own, so that ThreadSanitizer needs only the lowest modules built.

#include "converter/base/thread_pool.h"

#include <atomic>
#include <chrono>
#include <random>
#include <thread>
#include <vector>

#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "gtest/gtest.h"

namespace qconv {
namespace {

constexpr int64_t kWorthSharing = int64_t{1} << 30;

TEST(ThreadPool, CallsEachIndexOnce) {
  ThreadPool pool(5);
  for (int count = 0; count < 300; ++count) {
    std::vector<std::atomic<int>> calls(count);
    pool.ForEach(count, kWorthSharing, [&](int64_t index) { ++calls[index]; });
    for (const std::atomic<int>& made : calls) ASSERT_EQ(made, 1);
  }
}

// Each loop reads what other threads wrote in the last, with no lock of its own.
TEST(ThreadPool, EachLoopSeesAllOfTheLast) {
  std::mt19937 random(3);
  for (const int threads : {1, 2, 3, 8}) {
    ThreadPool pool(threads);
    std::vector<int> last(64);
    for (int loop = 1; loop <= 300; ++loop) {
      std::vector<int> next(2 + random() % 62);
      pool.ForEach(std::ssize(next), kWorthSharing,
                   [&](int64_t i) { next[i] += last[(7 * i + 3) % last.size()] + 1; });
      ASSERT_EQ(next, std::vector<int>(next.size(), loop));
      last = next;
      // Long enough for the workers to fall asleep.
      if (loop % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
}

TEST(ThreadPool, EndsWhileItsWorkersStart) {
  for (int i = 0; i < 100; ++i) {
    std::vector<int> calls(4);
    ThreadPool(4).ForEach(i % 2 == 0 ? 4 : 0, kWorthSharing, [&](int64_t k) { ++calls[k]; });
    ASSERT_EQ(calls, std::vector<int>(4, i % 2 == 0 ? 1 : 0));
  }
}

TEST(ThreadPool, QuantizesAsOneThreadDoes) {
  const Shape shape = {701, 517};
  const Tensor reals = Tensor::FromInts(DType::kFloat32, shape, StridedOffsets(shape, {1, -1}));
  const Encoding grid =
      CentredGrid({8, true}, Granularity::PerAxis(1), std::vector<float>(517, 4.7F)).value();
  ThreadPool pool(3);
  EXPECT_EQ(Quantize(reals, grid, &pool), ReferenceQuantize(reals, grid));
}

}  // namespace
}  // namespace qconv
