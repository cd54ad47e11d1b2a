#include "converter/formats/onnx/opset_lowering.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converter/formats/onnx/onnx_schema.h"

namespace qconv {
namespace {

constexpr int kLowestWrittenOpset = 13;

// What the schemas do not show: a new value of an old attribute, or a change of meaning.
int FirstOpsetWithSameMeaning(const Graph& graph, const Node& node) {
  if (node.Is("GroupNormalization")) return 21;
  if (node.Is("DFT")) return 20;
  if (node.Is("GridSample") && graph.value(node.input(0)).type.rank() != 4) return 20;
  if (node.Is("Pad") && node.Text("mode") == "wrap") return 19;
  if (node.Text("coordinate_transformation_mode") == "half_pixel_symmetric") return 19;
  if (node.Text("reduction") == "max" || node.Text("reduction") == "min") return 18;
  if (node.Is("RoiAlign")) return 16;
  return kLowestWrittenOpset;
}

bool SplitsEvenly(const Graph& graph, const Node& node) {
  const std::optional<Shape>& shape = graph.value(node.input(0)).type.shape;
  if (!shape) return false;
  const absl::StatusOr<int> axis = NormalizeAxis(node.Int("axis"), shape->size());
  return axis.ok() && (*shape)[*axis] != kDynamic &&
         (*shape)[*axis] % std::ssize(node.outputs) == 0;
}

// Before opset 22, ONNX's inference counted a last window that starts in the padding, though no
// runtime computes it. Rounding down may then give the right size. Returns whether either does.
bool FitCeilMode(const Graph& graph, Node& node) {
  const TensorType& in = graph.value(node.input(0)).type;
  const TensorType& out = graph.value(node.output()).type;
  const std::vector<int64_t> kernel = node.Ints("kernel_shape");
  if (!in.is_static() || !out.is_static() || node.Text("auto_pad") != "NOTSET") return true;
  const auto at = [&](std::string_view name, size_t i, int64_t fallback) {
    return i < node.Ints(name).size() ? node.Ints(name)[i] : fallback;
  };
  bool ceil_fits = true;
  bool floor_fits = true;
  for (size_t i = 0; i < kernel.size(); ++i) {
    const int64_t padded = (*in.shape)[i + 2] + at("pads", i, 0) + at("pads", kernel.size() + i, 0);
    const int64_t room = padded - (kernel[i] - 1) * at("dilations", i, 1) - 1;
    const int64_t stride = at("strides", i, 1);
    ceil_fits &= CeilDiv(room, stride) + 1 == (*out.shape)[i + 2];
    floor_fits &= room / stride + 1 == (*out.shape)[i + 2];
  }
  if (!ceil_fits) node.attributes["ceil_mode"] = int64_t{0};
  return ceil_fits || floor_fits;
}

// Undoes those upgrades that took place after opset 13, where that is possible.
void Respell(const Graph& graph, Node& node, int opset) {
  if (opset < 18 && node.op.starts_with("Reduce") && !node.Is("ReduceSum")) {
    if (const std::optional<Tensor> axes = graph.SmallConstant(node.input(1))) {
      if (axes->size() > 0) node.attributes["axes"] = axes->ToInts();
      node.operands.resize(1);
    }
  }
  if (opset < 18 && node.Is("Split") && SplitsEvenly(graph, node)) {
    node.attributes.erase("num_outputs");
  }
  if (opset < 20 && node.Is("GridSample") && node.Text("mode") != "nearest") {
    node.attributes["mode"] = absl::StrCat("bi", node.Text("mode"));
  }
}

// Returns the first node that `opset` cannot hold, described. An op of the standard domain that
// ONNX does not define is taken to need the opset that it came with.
std::optional<std::string> FirstMisfit(const Graph& graph, int opset, int64_t source_opset) {
  for (const NodeId id : graph.Nodes()) {
    const Node& node = graph.node(id);
    const bool unknown = node.domain.empty() && !HasSchema(node);
    if (!LowerNode(graph, node, opset) || (unknown && opset < source_opset)) {
      return graph.Describe(node);
    }
    for (const Body& body : node.bodies()) {
      if (std::optional<std::string> misfit = FirstMisfit(*body, opset, source_opset)) {
        return misfit;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Node> LowerNode(const Graph& graph, Node node, int opset) {
  if (!HasSchema(node)) return node;
  if (opset < FirstOpsetWithSameMeaning(graph, node)) return std::nullopt;
  if (opset < 22 && node.Flag("ceil_mode") && !FitCeilMode(graph, node)) return std::nullopt;
  Respell(graph, node, opset);
  return FitToOpset(graph, node, opset) ? std::optional<Node>(std::move(node)) : std::nullopt;
}

absl::StatusOr<int> LowestOpset(const Model& model) {
  const int64_t source_opset = model.opsets.contains("") ? model.opsets.at("") : 0;
  std::optional<std::string> misfit;
  for (int opset = kLowestWrittenOpset; opset <= NewestOpset(); ++opset) {
    misfit = FirstMisfit(model.graph, opset, source_opset);
    if (!misfit) return opset;
  }
  return Unsupported("no opset up to ", NewestOpset(), " can hold ", *misfit);
}

}  // namespace qconv
