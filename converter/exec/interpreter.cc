#include "converter/exec/interpreter.h"

#include <cstddef>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "converter/exec/frame.h"
#include "converter/exec/step.h"

namespace qconv {

struct Interpreter::Plan {
  Plan(const Graph& given, const OpRegistry& ops, ThreadPool& pool, RunOptions options)
      : graph(given),
        workspace(pool),
        frame(given, options, workspace),
        context{given, ops, options, workspace, frame} {
    std::vector<size_t> reads(graph.value_capacity());
    for (const NodeId id : graph.Nodes()) {
      steps.emplace_back(context, id);
      std::vector<ValueId>& ended = last_needed.emplace_back();
      const auto count = [&](ValueId touched, size_t read) {
        if (touched == ValueId::kNone || graph.value(touched).is_output) return;
        reads[IndexOf(touched)] += read;
        if (reads[IndexOf(touched)] == graph.value(touched).uses.size()) ended.push_back(touched);
      };
      for (const ValueId operand : graph.node(id).operands) count(operand, 1);
      for (const ValueId output : graph.node(id).outputs) count(output, 0);
    }
  }

  const Graph& graph;
  Workspace workspace;
  Frame frame;
  Step::Context context;
  std::vector<Step> steps;
  std::vector<std::vector<ValueId>> last_needed;  // by step
};

Interpreter::Interpreter(const Graph& graph, const OpRegistry& ops, ThreadPool& pool,
                         RunOptions options)
    : plan_(std::make_unique<Plan>(graph, ops, pool, options)) {}

Interpreter::~Interpreter() = default;

absl::StatusOr<Tensors> Interpreter::Run(const Tensors& inputs, const RunHooks& hooks) {
  const Graph& graph = plan_->graph;
  Frame& frame = plan_->frame;
  std::vector<ValueId> fed = graph.inputs();
  fed.insert(fed.end(), graph.captures().begin(), graph.captures().end());
  if (inputs.size() != fed.size()) {
    return ModelFault("a graph of ", fed.size(), " inputs was given ", inputs.size());
  }
  frame.Begin(hooks);
  const absl::Cleanup ender = [&frame] { frame.End(); };
  for (size_t i = 0; i < fed.size(); ++i) frame.StoreReal(fed[i], inputs[i]);
  for (size_t i = 0; i < plan_->steps.size(); ++i) {
    Step& step = plan_->steps[i];
    if (const absl::Status status = step.Run(); !status.ok()) {
      const Node& node = graph.node(step.cost().node);
      if (!hooks.recover) return Within(graph.Describe(node), status);
      const Tensors outputs = hooks.recover(step.cost().node, status);
      for (size_t k = 0; k < outputs.size(); ++k) frame.StoreReal(node.outputs[k], outputs[k]);
    }
    for (const ValueId id : plan_->last_needed[i]) frame.Release(id);
  }
  Tensors outputs;
  for (const ValueId id : graph.outputs()) {
    const absl::StatusOr<Tensor> output = frame.LoadReal(id);
    if (!output.ok() && !hooks.recover) return output.status();
    outputs.push_back(output.value_or(Tensor()));
  }
  return outputs;
}

std::map<NodeId, std::string> Interpreter::fallbacks() const {
  std::map<NodeId, std::string> reasons;
  for (const Step& step : plan_->steps) {
    if (!step.fallback().empty()) reasons[step.cost().node] = step.fallback();
  }
  return reasons;
}

std::vector<NodeCost> Interpreter::costs() const {
  std::vector<NodeCost> all;
  all.reserve(plan_->steps.size());
  for (const Step& step : plan_->steps) all.push_back(step.cost());
  return all;
}

}  // namespace qconv
