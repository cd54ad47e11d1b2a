#ifndef QCONV_NUMERICS_CONVOLUTION_H_
#define QCONV_NUMERICS_CONVOLUTION_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "converter/numerics/matrix.h"
#include "converter/numerics/window.h"

namespace qconv {

// A convolution as matrix products: patches of the input times the filters of their group.
struct Convolution {
  Window window;
  int64_t batch = 1;
  int64_t groups = 1;
  int64_t channels_per_group = 1;
  int64_t filters_per_group = 1;

  Shape OutputShape() const { return window.OutputShape(batch, groups * filters_per_group); }

  // `multiply(patches, group)` gives the sums as [patch][filter]. `store(offset, filter, sum)`
  // takes each, with its offset in the output.
  template <typename T, typename Multiply, typename Store>
  void Run(std::span<const T> input, T padding, Multiply multiply, Store store) const {
    constexpr int64_t kMostPatchesAtOnce = 2048;
    const std::vector<int32_t> taps = window.Taps();
    const int64_t positions = window.Count(&Window::Axis::output);
    const int64_t kernel = window.Count(&Window::Axis::kernel);
    const int64_t plane = window.Count(&Window::Axis::input);
    std::vector<T> patches;
    for (int64_t slice = 0; slice < batch * groups; ++slice) {
      const int64_t group = slice % groups;
      for (int64_t first = 0; first < positions; first += kMostPatchesAtOnce) {
        const int64_t count = std::min(kMostPatchesAtOnce, positions - first);
        Gather(input.data() + slice * channels_per_group * plane, padding,
               std::span<const int32_t>(taps).subspan(first * kernel, count * kernel), patches);
        const auto sums =
            multiply(Matrix<T>{patches.data(), count, channels_per_group * kernel}, group);
        for (int64_t filter = 0; filter < filters_per_group; ++filter) {
          const int64_t start = (slice * filters_per_group + filter) * positions + first;
          for (int64_t patch = 0; patch < count; ++patch) {
            store(start + patch, group * filters_per_group + filter,
                  sums[patch * filters_per_group + filter]);
          }
        }
      }
    }
  }

 private:
  // Fills `patches` as [patch][channel][kernel position].
  template <typename T>
  void Gather(const T* channels, T padding, std::span<const int32_t> taps,
              std::vector<T>& patches) const {
    const int64_t kernel = window.Count(&Window::Axis::kernel);
    const int64_t plane = window.Count(&Window::Axis::input);
    patches.resize(taps.size() * channels_per_group);
    T* out = patches.data();
    for (size_t patch = 0; patch < taps.size(); patch += kernel) {
      for (int64_t channel = 0; channel < channels_per_group; ++channel) {
        for (const int32_t tap : taps.subspan(patch, kernel)) {
          *out++ = tap < 0 ? padding : channels[channel * plane + tap];
        }
      }
    }
  }
};

}  // namespace qconv

#endif  // QCONV_NUMERICS_CONVOLUTION_H_
