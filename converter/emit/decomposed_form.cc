#include "converter/emit/decomposed_form.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/analysis/clamps.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_metadata.h"
#include "converter/ops/axes.h"

namespace qconv {
namespace {

// x / sqrt(mean(x^2) + epsilon) * gain, as PyTorch exports it.
absl::Status SpellRmsNorm(Graph& graph, NodeId id) {
  const Node norm = graph.node(id);
  const std::string stem = graph.NameOf(id);
  const TensorType whole = graph.value(norm.input(0)).type;
  if (!whole.shape)
    return Unsupported(graph.Describe(norm), " cannot be spelled out, as its rank is unknown");
  ABSL_ASSIGN_OR_RETURN(const int first, NormalizeAxis(norm.Int("axis"), whole.shape->size()));
  Shape sizes = *whole.shape;
  std::fill(sizes.begin() + first, sizes.end(), 1);
  const TensorType reduced{whole.dtype, sizes};

  // A group that was spelled out before, and fused on the way in, gets its old names back.
  const auto named = [&](std::string_view role, const TensorType& type) {
    const std::string name = absl::StrCat(stem, "/rms_", role);
    const ValueId value =
        graph.Find(name) == ValueId::kNone ? graph.AddReservedValue(name) : graph.AddValue(name);
    graph.SetType(value, type);
    return value;
  };
  const auto constant = [&](std::string_view role, const Tensor& numbers) {
    const ValueId value = named(role, {});
    graph.SetConstant(value, Constant(numbers));
    return value;
  };
  const auto add = [&](std::string op, std::vector<ValueId> operands, std::string_view role,
                       const TensorType& type) {
    const ValueId result = named(role, type);
    graph.AddNode({std::move(op), std::move(operands), {result}});
    return result;
  };
  graph.RemoveNode(id);
  const ValueId two = constant("two", Tensor::FromDoubles(whole.dtype, {}, {2}));
  const ValueId axes =
      constant("axes", Tensor::IntList(Progression(first - whole.rank(), whole.rank() - first)));
  const ValueId epsilon =
      constant("epsilon", Tensor::FromDoubles(whole.dtype, {}, {norm.Float("epsilon")}));
  const ValueId squared = add("Pow", {norm.input(0), two}, "squared", whole);
  const ValueId mean = add("ReduceMean", {squared, axes}, "mean", reduced);
  const ValueId root =
      add("Sqrt", {add("Add", {mean, epsilon}, "padded", reduced)}, "root", reduced);
  const ValueId normal = add("Div", {norm.input(0), root}, "normal", whole);
  graph.AddNode({.op = "Mul", .operands = {normal, norm.input(1)}, .outputs = norm.outputs});
  return absl::OkStatus();
}

}  // namespace

void WriteAsClip(Graph& graph, Node& requantize) {
  const Value& output = graph.value(requantize.output());
  requantize.op = output.encoding() ? "Clip" : "Identity";
  if (output.encoding() == nullptr) return;
  const Interval range = BoundsBetween(graph.value(requantize.input(0)), output);
  requantize.operands.push_back(
      graph.AddConstant(output.name + "_min", Constant(Tensor::FloatScalar(range.lo))));
  requantize.operands.push_back(
      graph.AddConstant(output.name + "_max", Constant(Tensor::FloatScalar(range.hi))));
}

absl::StatusOr<Model> DecomposedForm(Model model, const Profile& profile) {
  for (const NodeId id : model.graph.Nodes()) {
    const Node& node = model.graph.node(id);
    if (node.Is(kRequantize) && model.graph.GridOf(node.input(0)) != nullptr &&
        profile.Find(&Fact::clip_between_types) != nullptr) {
      Node clip = node;
      WriteAsClip(model.graph, clip);
      model.graph.RemoveNode(id);
      model.graph.AddNode(std::move(clip));
      SetMetadata(model, kSpelledForKey, profile.frontend);
      continue;
    }
    const Fact* fact = node.domain.empty() ? profile.Find(&Fact::spelled_out, node.op) : nullptr;
    if (fact == nullptr) continue;
    if (!node.Is("RMSNormalization")) {
      return BadInput("the fact ", Quoted(fact->id), " asks to spell out ", node.op,
                      ", which qconv cannot; correct the profile");
    }
    ABSL_RETURN_IF_ERROR(SpellRmsNorm(model.graph, id));
    SetMetadata(model, kSpelledForKey, profile.frontend);
  }
  return model;
}

}  // namespace qconv
