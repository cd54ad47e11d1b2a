#include "converter/rewrite/edit.h"

#include <optional>

#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_schema.h"

namespace qconv {

const Value& Edit::value(ValueId id) const {
  return IsNew(id) ? new_values_[IndexOf(id) - graph_.value_capacity()] : graph_.value(id);
}

ValueId Edit::AddValue(Value value) {
  new_values_.push_back(std::move(value));
  return static_cast<ValueId>(graph_.value_capacity() + new_values_.size() - 1);
}

ValueId Edit::AddConstant(std::string_view name, Constant constant, QuantState state) {
  return AddValue(
      {std::string(name), {constant.dtype(), constant.shape()}, std::move(state), constant});
}

ValueId Edit::Clone(ValueId constant) {
  const Value& original = value(constant);
  if (original.constant) return AddConstant(original.name, *original.constant, original.quant);
  status_.Update(Bug("it clones ", Quoted(original.name), ", which is not a constant"));
  return constant;
}

ValueId Edit::Unshared(ValueId constant) {
  return value(constant).has_one_reader() ? constant : Clone(constant);
}

std::vector<TensorType> Edit::Infer(Node& node) {
  FillDefaults(node);
  std::vector<InferenceInput> inputs;
  for (const ValueId id : node.inputs()) {
    InferenceInput& input = inputs.emplace_back();
    if (id == ValueId::kNone || !Knows(id)) continue;
    const std::optional<Constant>& constant =
        constants_.contains(id) ? constants_.at(id) : value(id).constant;
    input.type = constant ? TensorType{constant->dtype(), constant->shape()} : value(id).type;
    if (constant && constant->size() <= kSmallConstant) {
      if (const absl::StatusOr<Tensor> numbers = constant->Materialize(); numbers.ok()) {
        input.numbers = *numbers;
      }
    }
  }
  const absl::StatusOr<std::vector<TensorType>> types = InferOutputs(node, inputs);
  if (!types.ok()) {
    status_.Update(Bug("its new ", node.op, " is not valid: ", types.status().message()));
  }
  return types.value_or(std::vector<TensorType>(node.outputs.size()));
}

ValueId Edit::Add(Node node, std::string_view output_name, QuantState state) {
  node.outputs.resize(1);
  TensorType type = Infer(node)[0];
  node.outputs = {Declare(std::string(output_name), std::move(type), std::move(state))};
  return new_nodes_.emplace_back(std::move(node)).output();
}

void Edit::Define(Node node) {
  const std::vector<TensorType> types = Infer(node);
  for (size_t i = 0; i < types.size(); ++i) {
    const ValueId id = node.outputs[i];
    if (Knows(id) && !types[i].CompatibleWith(value(id).type)) {
      status_.Update(Bug("its new ", node.op, " gives ", types[i].ToString(), " for ",
                         Quoted(value(id).name), ", which is ", value(id).type.ToString()));
    }
  }
  new_nodes_.push_back(std::move(node));
}

void Edit::Remove(NodeId id) { removed_.insert(id); }

void Edit::Forward(ValueId from, ValueId to) {
  for (const Use use : value(from).uses) Rewire(use, to);
}

void Edit::SetConstant(ValueId id, Constant constant, QuantState state) {
  constants_.insert_or_assign(id, std::move(constant));
  SetState(id, std::move(state));
}

void Edit::Regrid(ValueId id, Encoding grid, Origin origin, std::string detail) {
  const Value& old = value(id);
  QuantState state = QuantState::On(std::move(grid), origin, std::move(detail));
  state.entry = old.quant.entry;
  // Under a grid of our own, the numbers were never rounded, so they are rounded just once.
  const Quantized* quantized = old.quant.quantized();
  if (old.constant && quantized && quantized->given()) {
    return SetConstant(id, old.SimulatedConstant(), std::move(state));
  }
  SetState(id, std::move(state));
}

void Edit::DropEncoding(ValueId id, std::string reason) {
  drops_[id] = std::move(reason);
  SetState(id, QuantState::None());
}

}  // namespace qconv
