#ifndef QCONV_EXEC_INTERPRETER_H_
#define QCONV_EXEC_INTERPRETER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "converter/exec/run_options.h"
#include "converter/ops/registry.h"

namespace qconv {

// What one node took in its quickest run, without its preparation.
struct NodeCost {
  NodeId node;
  std::string_view kernel;  // a fast kernel's name, "plain", or "float" for ONNX's definition
  double seconds = 0;
  int64_t lane_steps = 0;  // multiply-add steps of one 32-bit lane of a vector
  int64_t bytes = 0;       // of the codes that it reads and writes
};

// Runs a graph any number of times. The graph must not change meanwhile.
class Interpreter {
 public:
  Interpreter(const Graph& graph, const OpRegistry& ops, ThreadPool& pool, RunOptions options);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  // Takes the graph's inputs and then its captures, and gives its outputs, all as real numbers.
  absl::StatusOr<Tensors> Run(const Tensors& inputs, const RunHooks& hooks = {});

  // The nodes that integer mode has run in float, and why.
  std::map<NodeId, std::string> fallbacks() const;
  std::vector<NodeCost> costs() const;

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace qconv

#endif  // QCONV_EXEC_INTERPRETER_H_
