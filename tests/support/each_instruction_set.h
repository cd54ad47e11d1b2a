#ifndef QCONV_TESTS_SUPPORT_EACH_INSTRUCTION_SET_H_
#define QCONV_TESTS_SUPPORT_EACH_INSTRUCTION_SET_H_

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace qconv {

// Runs each test on every instruction set that this CPU has, with the same seeded numbers.
class EachInstructionSet : public testing::TestWithParam<int64_t> {
 public:
  static auto All() { return testing::ValuesIn(hwy::SupportedAndGeneratedTargets()); }
  static std::string Name(const testing::TestParamInfo<int64_t>& target) {
    return hwy::TargetName(target.param);
  }

 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  int64_t Between(int64_t lowest, int64_t highest) {
    return std::uniform_int_distribution<int64_t>(lowest, highest)(random_);
  }

  template <typename T>
  T OneOf(const std::vector<T>& choices) {
    return choices[Between(0, std::ssize(choices) - 1)];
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

}  // namespace qconv

#endif  // QCONV_TESTS_SUPPORT_EACH_INSTRUCTION_SET_H_
