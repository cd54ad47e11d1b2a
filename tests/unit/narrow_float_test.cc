#include "converter/tensor/narrow_float.h"

#include <cmath>

#include "gtest/gtest.h"

namespace qconv {
namespace {

TEST(NarrowFloat, RoundsToNearestEvenAndReadsBack) {
  const auto half = [](double x) { return static_cast<double>(Float16(x)); };
  EXPECT_EQ(half(2049), 2048);
  EXPECT_EQ(half(2051), 2052);
  EXPECT_EQ(half(65519), 65504);
  EXPECT_EQ(half(65520), INFINITY);
  EXPECT_EQ(half(-0x1p-24), -0x1p-24);
  EXPECT_EQ(half(0x1p-25), 0);
  EXPECT_EQ(static_cast<double>(BFloat16(259)), 260);
}

}  // namespace

}  // namespace qconv
