#ifndef QCONV_VERIFY_LOCKSTEP_H_
#define QCONV_VERIFY_LOCKSTEP_H_

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "converter/verify/trial.h"

namespace qconv {

// Runs of one sample that go through the final graph together, layer by layer. Memory holds only
// the tensors that a later layer reads, and each weight comes from the disk once.
class Lockstep {
 public:
  explicit Lockstep(const Trial& trial) : trial_(trial) {}

  const Trial& trial() const { return trial_; }

  // The hooks may ask the runs that were added before for the tensor that they are shown.
  absl::StatusOr<LazyRun*> Add(const Graph& graph, Mode mode, RunHooks hooks = {});

  // Visits each value that the final graph computes, and then its other outputs. Meanwhile the
  // runs hold that value, and the operands of its op. At the end, all have finished.
  void Walk(absl::FunctionRef<void(ValueId)> visit);

 private:
  const Trial& trial_;
  std::vector<std::unique_ptr<LazyRun>> runs_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_LOCKSTEP_H_
