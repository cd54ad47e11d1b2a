#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "converter/kernels/float_gemm.h"
#include "converter/kernels/integer_gemm.h"
#include "hwy/targets.h"
#include "tests/support/matchers.h"

namespace qconv {
namespace {

// Runs each test on every instruction set that this CPU has.
class Kernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  int64_t Between(int64_t lowest, int64_t highest) {
    return std::uniform_int_distribution<int64_t>(lowest, highest)(random_);
  }

  // A third of them at each end, where a saturating instruction would show.
  template <typename T>
  std::vector<T> Numbers(int64_t count, int64_t lowest, int64_t highest) {
    std::vector<T> numbers(count);
    for (T& x : numbers) {
      x = static_cast<T>(
          std::clamp(Between(2 * lowest - highest, 2 * highest - lowest), lowest, highest));
    }
    return numbers;
  }

 private:
  std::mt19937 random_{7};
};

TEST_P(Kernels, IntegerProductEqualsThePlainLoop) {
  ThreadPool pool(3);
  for (int trial = 0; trial < 36; ++trial) {
    const int64_t top = trial % 2 == 0 ? 255 : 65535;
    const int64_t reach = std::array{128, 255, 65535}[trial % 3];
    const int64_t rows = Between(1, 70);
    const int64_t depth = Between(1, 400);
    const int64_t columns = Between(1, 100);
    const auto codes = Numbers<uint16_t>(rows * depth, 0, top);
    const auto weights = Numbers<int64_t>(depth * columns, -reach, reach - 1);
    const Matrix<uint16_t> a{codes.data(), rows, depth};
    const auto b = Matrix<int64_t>{weights.data(), columns, depth}.Transposed();
    const int64_t zero = Between(0, top);
    ASSERT_EQ(IntegerGemm(a, zero, PackedWeights(b), pool), ReferenceGemm<int64_t>(a, b, zero));
  }
}

TEST_P(Kernels, IntegerSumsPassThirtyTwoBits) {
  constexpr int64_t kDepth = 70'000;
  const std::vector<uint16_t> codes(kDepth, 65535);
  const std::vector<int64_t> weights(kDepth, -128);
  ThreadPool pool;
  EXPECT_THAT(
      IntegerGemm({codes.data(), 1, kDepth}, 0, PackedWeights({weights.data(), kDepth, 1}), pool),
      testing::ElementsAre(kDepth * 65535 * -128));
}

TEST_P(Kernels, FloatProductEqualsThePlainLoopToTheLastBit) {
  ThreadPool pool(3);
  for (int trial = 0; trial < 20; ++trial) {
    const int64_t rows = Between(1, 70);
    const int64_t depth = Between(1, 400);
    const int64_t columns = Between(1, 100);
    auto left = Numbers<float>(rows * depth, -1000, 1000);
    for (float& x : left) x /= 777;
    const auto right = Numbers<float>(depth * columns, -1'000'000'000, 1'000'000'000);
    const auto a = Matrix<float>{left.data(), depth, rows}.Transposed();
    const Matrix<float> b{right.data(), depth, columns};
    ASSERT_EQ(FloatGemm(a, b, pool), ReferenceGemm<double>(a, b));
  }
}

INSTANTIATE_TEST_SUITE_P(All, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace

}  // namespace qconv
