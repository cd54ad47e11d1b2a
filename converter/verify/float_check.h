#ifndef QCONV_VERIFY_FLOAT_CHECK_H_
#define QCONV_VERIFY_FLOAT_CHECK_H_

#include "absl/container/flat_hash_set.h"
#include "converter/verify/difference.h"
#include "converter/verify/trial.h"
#include "converter/verify/verification.h"

namespace qconv {

// Check 3: the input's simulation and the written model against float. Only this check sees a
// misread sign or axis, or a range that ruins the model.
class FloatCheck {
 public:
  // `floats` is run without its grids, and `input` with them.
  FloatCheck(const Graph& floats, const Graph& input, Verification& result);

  // These take one sample. `Observe` must be shown each tensor of the input's simulation.
  absl::Status Begin(const Trial& trial);
  void Observe(const Value& value, const Tensor& simulated, bool is_made_up);
  // One output of the written model, after the simulation has given its own.
  void MeasureWritten(const Value& output, const Tensor& simulated, const Tensor& written);
  void End() { floats_.reset(); }
  void Finish();

 private:
  const Graph& float_graph_;
  const Graph& input_;
  Verification& result_;
  absl::flat_hash_set<std::string_view> measured_;
  std::unique_ptr<LazyRun> floats_;
  ByTensor<NoiseMeter> meters_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_FLOAT_CHECK_H_
