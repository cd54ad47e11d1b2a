#ifndef QCONV_VERIFY_FLOAT_CHECK_H_
#define QCONV_VERIFY_FLOAT_CHECK_H_

#include "converter/verify/difference.h"
#include "converter/verify/trial.h"

namespace qconv {

// Check 3: the input's simulation against float. A failure is a warning, since the fault is the
// input's; but only this check sees a misread sign or axis, or a range that ruins the model.
class FloatCheck {
 public:
  // `source` is the model as read, with no states. `input` has them.
  FloatCheck(const Graph& source, const Graph& input, Verification& result)
      : source_(source), input_(input), result_(result) {}

  absl::Status Run(const Trial& trial, const Outcome& simulated);
  absl::Status Finish();

 private:
  absl::Status CheckWeights();

  const Graph& source_;
  const Graph& input_;
  Verification& result_;
  ByTensor<NoiseMeter> meters_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_FLOAT_CHECK_H_
