#ifndef QCONV_COMPARE_DIVERGENCE_H_
#define QCONV_COMPARE_DIVERGENCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/compare/tensor_error.h"
#include "converter/verify/verification.h"

namespace qconv {

// When an error is a fault, and of what kind. docs/compare.md gives the reasons for the limits.

enum class Cause : uint8_t {
  kShape,
  kLayout,
  kLostClamp,
  kClipped,
  kScale,
  kOffset,
  kOtherGrid,
  kChannels,
  kCoarseGrid,
  kWeight,
  kAmplified,
  kOther
};

std::string_view NameOf(Cause cause);

struct Divergence {
  std::string tensor;
  Cause cause = Cause::kOther;
  std::string explanation;
  std::string remedy;
  std::vector<std::string>
      suspects;  // earlier tensors whose grids could not be seen, and may be the cause
};

// For two quantized sides, which should agree but for rounding and the noise of integer kernels.
bool IsBeyondNoise(const TensorError& error);

// `seen` is the tensor's worst sample.
Divergence Explain(const std::string& tensor, const TensorError& error, const Observation& seen);

// Against float, an output that keeps this much needs no second look.
inline constexpr double kGoodOutputDecibels = 20;

double WorstOutputDecibels(const ByTensor<TensorError>& tensors);

// For a quantized side against float, which always differ. Nothing if the outputs keep enough.
std::optional<Divergence> FirstLoss(const ByTensor<TensorError>& tensors, const Graph& graph,
                                    std::optional<double> wanted_db);

}  // namespace qconv

#endif  // QCONV_COMPARE_DIVERGENCE_H_
