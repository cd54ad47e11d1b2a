#ifndef QCONV_EXEC_STEP_H_
#define QCONV_EXEC_STEP_H_

#include <chrono>
#include <string>
#include <vector>

#include "converter/exec/frame.h"
#include "converter/exec/node_cost.h"
#include "converter/exec/run_options.h"
#include "converter/kernels/fast_kernel.h"
#include "converter/ops/registry.h"

namespace qconv {

// One node, with the way to run it. In integer mode that is its fast kernel, or else its plain one,
// or else ONNX's definition in float. Each is prepared when it is first needed.
class Step {
 public:
  struct Context {
    const Graph& graph;
    const OpRegistry& ops;
    RunOptions options;
    Workspace& workspace;
    Frame& frame;
  };

  Step(const Context& context, NodeId id);

  // Reads the operands from the frame, and stores the results there.
  absl::Status Run();

  // Why integer mode ran it in float, if it did.
  const std::string& fallback() const { return fallback_; }
  const NodeCost& cost() const { return cost_; }

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status RunOnCodes();
  absl::Status RunFast();
  absl::Status RunOnTensors(const EvalFn& compute, bool as_kernel);
  absl::StatusOr<Tensor> LoadOperand(size_t index, bool as_kernel) const;
  void Record(std::string_view kernel, Clock::time_point start);

  const Context& context_;
  const Node& node_;
  std::vector<Role> roles_;
  bool wants_kernel_;
  bool wants_fast_kernel_;
  FastKernel fast_;
  IntegerKernel plain_;
  EvalFn definition_;
  std::string fallback_;
  NodeCost cost_;
};

}  // namespace qconv

#endif  // QCONV_EXEC_STEP_H_
