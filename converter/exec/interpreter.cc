#include "converter/exec/interpreter.h"

#include <algorithm>
#include <cstddef>
#include <memory>

#include "converter/base/text.h"
#include "converter/exec/control_flow.h"
#include "converter/ops/integer_kernel.h"
#include "converter/ops/qdq.h"

namespace qconv {

// The values of one run. In integer mode, a value with a grid is held as codes.
class Interpreter::Frame {
 public:
  Frame(Interpreter& owner, const RunHooks& hooks)
      : owner_(owner),
        graph_(owner.graph_),
        hooks_(hooks),
        slots_(graph_.value_capacity()),
        reads_(graph_.value_capacity()) {}

  void StoreReal(ValueId id, const Tensor& real) {
    if (!real.has_value()) return;
    Store(id, HeldAsCodes(id) ? Quantize(real, *graph_.value(id).encoding()) : Treated(id, real));
  }

  absl::StatusOr<Tensor> Load(ValueId id, bool as_codes) {
    const Value& value = graph_.value(id);
    as_codes = as_codes && value.encoding() != nullptr;
    if (value.constant) return LoadConstant(id, as_codes);
    const Tensor& held = slots_[IndexOf(id)];
    if (!held.has_value()) return ModelFault("there is no value for ", Quoted(value.name));
    return HeldAsCodes(id) && !as_codes ? Dequantize(held, *value.encoding()) : held;
  }

  absl::Status Step(NodeId id) {
    const Node& node = graph_.node(id);
    const absl::Status status = Compute(id);
    if (!status.ok() && !hooks_.recover) return Within(graph_.Describe(node), status);
    if (!status.ok()) {
      const Tensors outputs = hooks_.recover(id, status);
      for (size_t i = 0; i < outputs.size(); ++i) StoreReal(node.outputs[i], outputs[i]);
    }
    for (const ValueId operand : node.operands) {
      if (operand == ValueId::kNone || graph_.value(operand).is_output) continue;
      if (++reads_[IndexOf(operand)] == graph_.value(operand).uses.size()) {
        slots_[IndexOf(operand)] = {};
      }
    }
    return absl::OkStatus();
  }

 private:
  bool HeldAsCodes(ValueId id) const {
    return owner_.options_.mode == Mode::kInteger && graph_.value(id).encoding() != nullptr;
  }

  Tensor Treated(ValueId id, const Tensor& real) const {
    const Value& value = graph_.value(id);
    const Quantized* quantized = value.quant.quantized();
    if (owner_.options_.mode == Mode::kFloat || quantized == nullptr ||
        !quantized->rounds_in_simulation()) {
      return real;
    }
    const Treatment treatment = hooks_.treatment ? hooks_.treatment(value, id) : Treatment::kRound;
    if (treatment == Treatment::kLeave) return real;
    return treatment == Treatment::kRound ? Snap(real, quantized->encoding)
                                          : ClampTo(real, quantized->encoding);
  }

  void Store(ValueId id, Tensor held) {
    const Value& value = graph_.value(id);
    if (hooks_.observe) {
      const bool codes = HeldAsCodes(id);
      if (const std::optional<Tensor> other =
              hooks_.observe(value, codes ? Dequantize(held, *value.encoding()) : held)) {
        held = codes ? Quantize(*other, *value.encoding()) : *other;
      }
    }
    slots_[IndexOf(id)] = std::move(held);
  }

  absl::StatusOr<Tensor> LoadConstant(ValueId id, bool as_codes) {
    if (const auto kept = owner_.constants_.find({id, as_codes}); kept != owner_.constants_.end()) {
      return kept->second;
    }
    const Value& value = graph_.value(id);
    ABSL_ASSIGN_OR_RETURN(
        Tensor tensor,
        (as_codes ? value.constant->Codes(*value.encoding()) : *value.constant).Materialize());
    if (!as_codes) tensor = Treated(id, tensor);
    if (owner_.options_.keep_weights && !hooks_.treatment) {
      owner_.constants_[{id, as_codes}] = tensor;
    }
    return tensor;
  }

  absl::StatusOr<Tensors> LoadOperands(NodeId id, bool for_kernel) {
    const Node& node = graph_.node(id);
    Tensors inputs(node.operands.size());
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (node.operands[i] == ValueId::kNone) continue;
      const Role role = owner_.ops_.RoleOf(graph_, {id, i});
      if (for_kernel && (role == Role::kWeight || role == Role::kBias)) continue;
      ABSL_ASSIGN_OR_RETURN(inputs[i], Load(node.operands[i], for_kernel && role == Role::kData));
      if (BitsOf(inputs[i].dtype()) == 0) {
        return Unsupported("its input is ", NameOf(inputs[i].dtype()));
      }
    }
    return inputs;
  }

  absl::StatusOr<Tensors> Evaluate(const OpCall& call) const {
    if (call.node.Is("If") || call.node.Is("Loop")) return RunControlFlow(call, owner_.ops_);
    if (const OpDef* def = owner_.ops_.Find(call.node)) return def->eval(call);
    return Unsupported("qconv cannot run ", call.node.domain, call.node.domain.empty() ? "" : ".",
                       call.node.op);
  }

  absl::Status Compute(NodeId id) {
    const Node& node = graph_.node(id);
    ABSL_ASSIGN_OR_RETURN(const IntegerKernel kernel, owner_.KernelFor(id));
    ABSL_ASSIGN_OR_RETURN(const Tensors inputs, LoadOperands(id, kernel != nullptr));
    const OpCall call{node, inputs, owner_.pool_};
    ABSL_ASSIGN_OR_RETURN(const Tensors outputs, kernel ? kernel(call) : Evaluate(call));
    if (outputs.size() < node.outputs.size()) {
      return Unsupported("qconv computes only ", Counted(std::ssize(outputs), "output"));
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i] == ValueId::kNone) continue;
      if (const Encoding* grid = graph_.value(node.outputs[i]).encoding()) {
        ABSL_RETURN_IF_ERROR(grid->CheckFits(outputs[i].shape()));
      }
      kernel ? Store(node.outputs[i], outputs[i]) : StoreReal(node.outputs[i], outputs[i]);
    }
    return absl::OkStatus();
  }

  Interpreter& owner_;
  const Graph& graph_;
  const RunHooks& hooks_;
  Tensors slots_;
  std::vector<size_t> reads_;
};

namespace {

// Q and DQ are the border of the integer world, and Constant and Shape compute nothing.
bool ComputesInFloat(const Graph& graph, const OpRegistry& ops, NodeId id) {
  const Node& node = graph.node(id);
  if (IsQdq(node) || node.Is("Constant")) return false;
  return !ops.FloatOperands(graph, id, Role::kData).empty() ||
         std::ranges::any_of(node.outputs, [&](ValueId output) {
           return output != ValueId::kNone && graph.value(output).is_float();
         });
}

}  // namespace

Interpreter::Interpreter(const Graph& graph, const OpRegistry& ops, ThreadPool& pool,
                         RunOptions options)
    : graph_(graph), ops_(ops), pool_(pool), options_(options), order_(graph.Nodes()) {}

absl::StatusOr<Tensors> Interpreter::Run(const Tensors& inputs, const RunHooks& hooks) {
  std::vector<ValueId> fed = graph_.inputs();
  fed.insert(fed.end(), graph_.captures().begin(), graph_.captures().end());
  if (inputs.size() != fed.size()) {
    return ModelFault("a graph of ", fed.size(), " inputs was given ", inputs.size());
  }
  Frame frame(*this, hooks);
  for (size_t i = 0; i < fed.size(); ++i) frame.StoreReal(fed[i], inputs[i]);
  for (const NodeId id : order_) ABSL_RETURN_IF_ERROR(frame.Step(id));
  Tensors outputs;
  for (const ValueId id : graph_.outputs()) {
    const absl::StatusOr<Tensor> output = frame.Load(id, /*as_codes=*/false);
    if (!output.ok() && !hooks.recover) return output.status();
    outputs.push_back(output.value_or(Tensor()));
  }
  return outputs;
}

absl::StatusOr<IntegerKernel> Interpreter::KernelFor(NodeId id) {
  if (options_.mode != Mode::kInteger || fallbacks_.contains(id) ||
      !ComputesInFloat(graph_, ops_, id)) {
    return nullptr;
  }
  if (const auto kept = kernels_.find(id); kept != kernels_.end()) return kept->second;
  absl::StatusOr<IntegerKernel> prepared = PrepareIntegerKernel(ops_, graph_, id, options_.ties);
  if (absl::IsUnimplemented(prepared.status())) {
    fallbacks_[id] = prepared.status().message();
    return nullptr;
  }
  if (!prepared.ok() || !options_.keep_weights) return prepared;
  // Shared, so that handing it out copies no packed weights.
  const auto shared = std::make_shared<IntegerKernel>(*std::move(prepared));
  return kernels_[id] = [shared](const OpCall& call) { return (*shared)(call); };
}

}  // namespace qconv
