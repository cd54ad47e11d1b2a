#include <cmath>
#include <random>
#include <vector>

#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "tests/support/matchers.h"

namespace qconv {
namespace {

using testing::ElementsAre;

Tensor Reals(const std::vector<double>& numbers) {
  return Tensor::FromDoubles(DType::kFloat32, {std::ssize(numbers)}, numbers);
}

TEST(Rounding, OnnxRoundsTiesToEvenAndAimetRoundsThemUp) {
  const Encoding grid = Encoding::PerTensor({8, false}, 0.5, 101).value();
  const Tensor ties = Reals({-0.75, 0.25, 1.25});
  EXPECT_THAT(Quantize(ties, grid).ToInts(), ElementsAre(99, 101, 103));
  EXPECT_THAT(Quantize(ties, grid.WithRounding(Rounding::kHalfUp)).ToInts(),
              ElementsAre(100, 102, 104));
}

TEST(Rounding, AimetAddsTheUnsignedZeroPointInFloat32) {
  // 32768 + 0.499 is 32768.5 in float32, whose step there is 1/256.
  const Encoding grid = Encoding::PerTensor({16, true}, 1, 0).value();
  EXPECT_THAT(Quantize(Reals({0.499}), grid.WithRounding(Rounding::kHalfUp)).ToInts(),
              ElementsAre(1));
  EXPECT_THAT(Quantize(Reals({0.499}), grid).ToInts(), ElementsAre(0));
}

TEST(Rounding, Saturates) {
  const Tensor extremes = Reals({-1e30, INFINITY, NAN});
  EXPECT_THAT(Quantize(extremes, Encoding::PerTensor({4, true}, 1, 0).value()).ToInts(),
              ElementsAre(-8, 7, -8));
  EXPECT_THAT(Quantize(extremes, Encoding::PerTensor({2, false}, 1, 1).value()).ToInts(),
              ElementsAre(0, 3, 0));
}

TEST(Rounding, KeepsTheLowBitsOfABias) {
  const Encoding grid = Encoding::PerTensor(kBiasType, 3, 0).value();
  EXPECT_THAT(Quantize(Reals({0x1p30}), grid).ToInts(), ElementsAre(357913941));
}

TEST(Rounding, FollowsChannelsAndBlocks) {
  const Tensor eights = Tensor::FromDoubles(DType::kFloat32, {2, 3}, std::vector<double>(6, 8));
  const Encoding columns = CentredGrid({8, true}, Granularity::PerAxis(1), {1, 2, 4}).value();
  EXPECT_THAT(Quantize(eights, columns).ToInts(), ElementsAre(8, 4, 2, 8, 4, 2));
  const Encoding blocks = CentredGrid({8, true}, Granularity::Blocked(1, 2), {1, 2, 4, 8}).value();
  EXPECT_THAT(Quantize(eights, blocks).ToInts(), ElementsAre(8, 8, 4, 2, 2, 1));
}

TEST(Encoding, LpbqScalesAreChannelScalesTimesMultipliers) {
  const Encoding grid =
      Encoding::Lpbq({4, true}, Granularity::Blocked(0, 2), {4, 2}, {1, {0.5, 2}, {1, 3, 16, 2}})
          .value();
  EXPECT_THAT(grid.scales(), ElementsAre(0.5, 6, 8, 4));
  EXPECT_THAT(grid.lpbq()->multipliers, ElementsAre(1, 3, 16, 2));
}

TEST(Encoding, SignedAndUnsignedFormsAreOneGrid) {
  const Encoding grid = Encoding::PerTensor({8, false}, 0.5, 100).value();
  EXPECT_EQ(grid.WithSign(true).zero_point(), -28);
  EXPECT_TRUE(grid.SameGrid(grid.WithSign(true)));
  EXPECT_FALSE(grid.SameCodes(grid.WithSign(true)));
  EXPECT_FALSE(grid.SameGrid(Encoding::PerTensor({8, true}, 0.5, 100).value()));
}

TEST(Encoding, RefusesImpossibleNumbers) {
  EXPECT_THAT(Encoding::PerTensor({8, false}, 0, 0), FailsWith("positive"));
  EXPECT_THAT(Encoding::PerTensor({8, false}, NAN, 0), FailsWith("finite"));
  EXPECT_THAT(Encoding::PerTensor({8, false}, 1, 256), FailsWith("outside uint8"));
}

TEST(Grids, ACoveringGridCoversAndWastesUnderTwoSteps) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(-3, 3);
  for (int i = 0; i < 500; ++i) {
    const Interval range{-std::pow(10, exponent(random)), std::pow(10, exponent(random))};
    const Encoding grid = CoveringGrid(range, {8, false}).value();
    EXPECT_TRUE(grid.range().Widened(1e-6 * range.magnitude()).Contains(range));
    EXPECT_LT(grid.scale() * 253.0, range.hi - range.lo);
  }
}

}  // namespace

}  // namespace qconv
