#ifndef QCONV_VERIFY_TRIAL_H_
#define QCONV_VERIFY_TRIAL_H_

#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "converter/exec/interpreter.h"
#include "converter/verify/verification.h"

namespace qconv {

// A name means the same tensor in the input, the final graph and the written file.
using Trace = absl::flat_hash_map<std::string, Tensor>;

// One run of one graph.
struct Outcome {
  Trace trace;  // each input and computed value, as it was before any hook replaced it
  std::map<NodeId, std::string> unrunnable;
  std::map<NodeId, std::string> fallbacks;

  const Tensor* Find(const std::string& name) const {
    const auto found = trace.find(name);
    return found == trace.end() ? nullptr : &found->second;
  }
};

// One sample, to be run through any of the graphs. After an op that cannot be run, a run resumes
// with seeded values, which are the same in every graph.
class Trial {
 public:
  // `final` supplies the grids and shapes of seeded values.
  Trial(const Graph& final, const OpRegistry& ops, ThreadPool& pool, Ties ties, Tensors inputs)
      : final_(final), ops_(ops), pool_(pool), ties_(ties), inputs_(std::move(inputs)) {}

  absl::StatusOr<Outcome> Run(const Graph& graph, Mode mode, RunHooks hooks = {}) const;

  // One node of `final`, simulated in float64 from the operands that `simulated` holds.
  absl::StatusOr<Tensors> RunInDoubles(NodeId id, const Outcome& simulated) const;

 private:
  const Graph& final_;
  const OpRegistry& ops_;
  ThreadPool& pool_;
  Ties ties_;
  Tensors inputs_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_TRIAL_H_
