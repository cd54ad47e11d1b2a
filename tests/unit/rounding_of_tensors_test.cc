// Rounding with vectors gives the bits of the plain loops, on any grid.

#include <cmath>
#include <numeric>
#include <vector>

#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "converter/quant/stretches.h"
#include "tests/support/each_instruction_set.h"

namespace qconv {
namespace {

class RoundingOfTensors : public EachInstructionSet {
 protected:
  Shape AnyShape() {
    Shape shape(Between(1, 3));
    for (int64_t& size : shape) size = OneOf<int64_t>({1, 2, 5, 16, 37});
    return shape;
  }

  Granularity AnyGranularity(const Shape& shape) {
    const auto axis = static_cast<int>(Between(0, std::ssize(shape) - 1));
    return OneOf<Granularity>(
        {{}, Granularity::PerAxis(axis), Granularity::Blocked(axis, Between(1, 40))});
  }

  Encoding AnyGrid(const Shape& shape) {
    const CodeType type{OneOf<int>({2, 3, 4, 8, 11, 16}), Between(0, 1) == 1};
    const Granularity granularity = AnyGranularity(shape);
    const int64_t count = ElementCount(granularity.ScaleShape(shape));
    std::vector<float> scales(count);
    for (float& scale : scales) scale = OneOf<float>({0.5F, 1, 0.3F, 0.0123F});
    return Encoding::Make(type, granularity, scales,
                          Numbers<int64_t>(count, type.min(), type.max()))
        .value()
        .WithRounding(OneOf<Rounding>({Rounding::kHalfEven, Rounding::kHalfUp}));
  }

  // Quarters, which make ties, and now and then a number that no grid holds.
  Tensor AnyReals(const Shape& shape) {
    std::vector<double> numbers(ElementCount(shape));
    for (double& x : numbers) {
      x = Between(0, 20) == 0 ? OneOf<double>({NAN, INFINITY, -INFINITY, 3e38, -0.0})
                              : static_cast<double>(Between(-40, 40)) / 4;
    }
    return Tensor::FromDoubles(DType::kFloat32, shape, numbers);
  }
};

TEST_P(RoundingOfTensors, AgreesWithThePlainLoops) {
  for (int i = 0; i < 300; ++i) {
    const Tensor reals = AnyReals(AnyShape());
    const Encoding grid = AnyGrid(reals.shape());
    const Tensor codes = ReferenceQuantize(reals, grid);
    ASSERT_EQ(Quantize(reals, grid), codes) << grid.ToString();
    ASSERT_EQ(Dequantize(codes, grid), ReferenceDequantize(codes, grid)) << grid.ToString();
    ASSERT_EQ(Snap(reals, grid), ReferenceDequantize(codes, grid)) << grid.ToString();
  }
}

// A thread's part may start and end anywhere.
TEST_P(RoundingOfTensors, StretchesFindTheScaleThatOnnxDefines) {
  for (int i = 0; i < 100; ++i) {
    const Shape shape = AnyShape();
    const Granularity granularity = AnyGranularity(shape);
    const Shape strides = StridesOf(granularity.ScaleShape(shape));
    std::vector<int64_t> expected;
    for (Shape index(shape.size()); expected.empty() || NextIndex(index, shape);) {
      int64_t& scale = expected.emplace_back(strides.empty() ? 0 : index[granularity.axis]);
      if (granularity.block_size == 0) continue;
      Shape block = index;
      block[granularity.axis] /= granularity.block_size;
      scale = std::inner_product(block.begin(), block.end(), strides.begin(), int64_t{0});
    }
    std::vector<int64_t> found;
    const auto note = [&](const Stretch& stretch) {
      for (int64_t k = 0; k < stretch.end - stretch.begin; ++k)
        found.push_back(stretch.scale + (stretch.shares_scale ? 0 : k));
    };
    const int64_t cut = Between(0, ElementCount(shape));
    ForEachStretch(shape, granularity, 0, cut, note);
    ForEachStretch(shape, granularity, cut, ElementCount(shape), note);
    ASSERT_EQ(found, expected) << ToString(shape);
  }
}

INSTANTIATE_TEST_SUITE_P(On, RoundingOfTensors, EachInstructionSet::All(),
                         EachInstructionSet::Name);

}  // namespace
}  // namespace qconv
