#ifndef QCONV_VERIFY_FLOAT_CHECK_H_
#define QCONV_VERIFY_FLOAT_CHECK_H_

#include "absl/container/flat_hash_set.h"
#include "converter/verify/difference.h"
#include "converter/verify/trial.h"
#include "converter/verify/verification.h"

namespace qconv {

// Check 3: the input's simulation against float. A failure is a warning, since the fault is the
// input's; but only this check sees a misread sign or axis, or a range that ruins the model.
class FloatCheck {
 public:
  // `source` is the model as read, with no states. `input` has them.
  FloatCheck(const Graph& source, const Graph& input, Verification& result);

  // These take one sample. `Observe` must be shown each tensor of the input's simulation.
  absl::Status Begin(const Trial& trial);
  void Observe(const Value& value, const Tensor& simulated, bool is_made_up);
  void End() { floats_.reset(); }
  absl::Status Finish(ThreadPool& pool);

 private:
  absl::Status CheckWeights(ThreadPool& pool);

  const Graph& source_;
  const Graph& input_;
  Verification& result_;
  absl::flat_hash_set<std::string_view> measured_;
  std::unique_ptr<LazyRun> floats_;
  ByTensor<NoiseMeter> meters_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_FLOAT_CHECK_H_
