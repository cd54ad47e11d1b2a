#include <cstdint>
#include <vector>

#include "converter/numerics/float_gemm.h"
#include "tests/support/each_instruction_set.h"

namespace qconv {
namespace {

class Kernels : public EachInstructionSet {};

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

INSTANTIATE_TEST_SUITE_P(All, Kernels, Kernels::All(), Kernels::Name);

}  // namespace
}  // namespace qconv
