#ifndef QCONV_EXEC_INTERPRETER_H_
#define QCONV_EXEC_INTERPRETER_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converter/ops/registry.h"

namespace qconv {

enum class Mode : uint8_t {
  kFloat,      // grids are ignored
  kSimulated,  // float ops, with each quantized value rounded to its grid
  kInteger,    // integer kernels on codes; an op that has none falls back to float, and is listed
};

// What a simulation does with a value that has a grid.
enum class Treatment : uint8_t { kRound, kClampOnly, kLeave };

// Ways to watch and steer one run. All are optional.
struct RunHooks {
  std::function<Treatment(const Value&, ValueId)> treatment;
  // Sees the real numbers of each input and each computed value. A tensor that it returns is used
  // in their place from then on.
  std::function<std::optional<Tensor>(const Value&, const Tensor&)> observe;
  // Gives the outputs of a node that cannot be run; an absent tensor fails its readers in turn.
  // Without this hook, such a node ends the run.
  std::function<Tensors(NodeId, const absl::Status&)> recover;
};

struct RunOptions {
  Mode mode = Mode::kInteger;
  Ties ties = Ties::kToEven;
  // Keep weights ready for the next run. Otherwise memory holds one weight at a time.
  bool keep_weights = false;
};

class Interpreter {
 public:
  Interpreter(const Graph& graph, const OpRegistry& ops, ThreadPool& pool, RunOptions options);

  // Takes the graph's inputs and then its captures, and gives its outputs, all as real numbers.
  absl::StatusOr<Tensors> Run(const Tensors& inputs, const RunHooks& hooks = {});

  // The nodes that integer mode has run in float, and why.
  const std::map<NodeId, std::string>& fallbacks() const { return fallbacks_; }

 private:
  class Frame;

  // Null if the node runs in float.
  absl::StatusOr<IntegerKernel> KernelFor(NodeId id);

  const Graph& graph_;
  const OpRegistry& ops_;
  ThreadPool& pool_;
  RunOptions options_;
  std::vector<NodeId> order_;
  absl::flat_hash_map<NodeId, IntegerKernel> kernels_;
  absl::flat_hash_map<std::pair<ValueId, bool>, Tensor> constants_;  // by id, and whether as codes
  std::map<NodeId, std::string> fallbacks_;
};

}  // namespace qconv

#endif  // QCONV_EXEC_INTERPRETER_H_
