// Prints what one core can do at best: multiply-add steps of a 32-bit lane, and bytes read and
// written within its second-level cache, both a second.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/bench/peak.cc"
#include "hwy/foreach_target.h"
// Vector code must follow foreach_target.h.
#include "converter/kernels/internal/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace qconv::HWY_NAMESPACE {
namespace {

// Each chain waits only for itself, and there are enough to keep every unit busy.
int64_t MultiplyAndAdd(int32_t* result) {
  constexpr int kChains = kLanes == 16 ? 24 : 14;
  constexpr int64_t kRounds = 200'000;
  const Ints factor = hn::Set(IntTag(), *result);
  std::array<Sums, kChains> sums;
#pragma GCC unroll 24
  for (int i = 0; i < kChains; ++i) sums[i] = AsSums(hn::Iota(IntTag(), i));
  for (int64_t round = 0; round < kRounds; ++round) {
#pragma GCC unroll 24
    for (int i = 0; i < kChains; ++i) sums[i] = AddPairProducts(sums[i], AsInts(sums[i]), factor);
  }
#pragma GCC unroll 24
  for (int i = 0; i < kChains; ++i) *result ^= sums[i][0];
  return kRounds * kChains * kLanes;
}

}  // namespace
}  // namespace qconv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace qconv {
namespace {

HWY_EXPORT(MultiplyAndAdd);

template <typename Work>
double BestRate(Work work) {
  double best = 0;
  for (int round = 0; round < 100; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const auto amount = static_cast<double>(work());
    best = std::max(
        best,
        amount / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

void PrintPeaks() {
  int32_t result = 3;
  const double steps = BestRate([&] { return HWY_DYNAMIC_DISPATCH(MultiplyAndAdd)(&result); });
  constexpr int64_t kBytes = 96 << 10;
  constexpr int64_t kCopies = 200;
  std::vector<char> memory(2 * kBytes);
  const double bytes = BestRate([&] {
    for (int64_t i = 0; i < kCopies; ++i)
      std::memcpy(&memory[i % 2 * kBytes], &memory[(i + 1) % 2 * kBytes], kBytes);
    return 2 * kBytes * kCopies;
  });
  std::cout << hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()) << ' ' << steps << ' '
            << bytes << '\n';
}

}  // namespace
}  // namespace qconv

int main() { qconv::PrintPeaks(); }
#endif
