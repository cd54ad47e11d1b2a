#include "converter/formats/onnx/opset_upgrade.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <variant>

#include "absl/strings/str_cat.h"

namespace qconv {
namespace {

// An attribute that became an input.
struct MovedAttribute {
  std::string_view op;  // a trailing * matches a family
  int since;
  std::string_view attribute;
  size_t input;
};

constexpr auto kMovedAttributes = std::to_array<MovedAttribute>({
    {"Upsample", 9, "scales", 1},
    {"Slice", 10, "starts", 1},
    {"Slice", 10, "ends", 2},
    {"Slice", 10, "axes", 3},
    {"TopK", 10, "k", 1},
    {"Clip", 11, "min", 1},
    {"Clip", 11, "max", 2},
    {"Pad", 11, "pads", 1},
    {"Pad", 11, "value", 2},
    {"Dropout", 12, "ratio", 1},
    {"Split", 13, "split", 1},
    {"Squeeze", 13, "axes", 1},
    {"Unsqueeze", 13, "axes", 1},
    {"Reduce*", 18, "axes", 1},
    {"DFT", 20, "axis", 2},
});

bool Matches(std::string_view pattern, std::string_view op) {
  return pattern.ends_with('*') ? op.starts_with(pattern.substr(0, pattern.size() - 1))
                                : op == pattern;
}

// `real` is the type that a single float takes.
std::optional<Tensor> AsTensor(const Attribute& attribute, DType real) {
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&attribute)) {
    return Tensor::IntList(*integers);
  }
  if (const auto* integer = std::get_if<int64_t>(&attribute)) {
    return Tensor::FromInts(DType::kInt64, {}, {*integer});
  }
  if (const auto* number = std::get_if<float>(&attribute)) {
    return Tensor::FromDoubles(real, {}, {*number});
  }
  if (const auto* numbers = std::get_if<std::vector<float>>(&attribute)) {
    return Tensor::FromDoubles(DType::kFloat32, {std::ssize(*numbers)},
                               {numbers->begin(), numbers->end()});
  }
  return std::nullopt;
}

void SetInput(Node& node, size_t index, ValueId id) {
  node.operands.resize(std::max(node.operands.size(), index + 1), ValueId::kNone);
  node.operands[index] = id;
}

// value_int, value_floats and the like become the one attribute `value`.
void NormalizeConstant(Node& node) {
  if (node.attributes.size() != 1) return;
  if (const std::optional<Tensor> tensor =
          AsTensor(node.attributes.begin()->second, DType::kFloat32)) {
    node.attributes = {{"value", Constant(*tensor)}};
  }
}

}  // namespace

absl::StatusOr<std::vector<Node>> OpsetUpgrader::Upgrade(Node node) {
  // ONNX Runtime's own Q/DQ, which had 16- and 4-bit codes first, mean the same as the standard's.
  if (node.domain == "com.microsoft" &&
      (node.op == "QuantizeLinear" || node.op == "DequantizeLinear")) {
    node.domain.clear();
  }
  if (opset_ < 9 && node.Is("Scan"))
    return Unsupported("Scan before opset 9 is not supported; export the model at a later one");
  if (!node.domain.empty() || !node.has_input(0)) {
    if (node.Is("Constant")) NormalizeConstant(node);
    return std::vector<Node>{std::move(node)};
  }
  if (opset_ < 13 && (node.Is("Softmax") || node.Is("LogSoftmax") || node.Is("Hardmax"))) {
    return UpgradeSoftmax(std::move(node));
  }
  if (opset_ < 20 && node.Is("DFT")) node.attributes.emplace("axis", int64_t{1});
  if (const auto* k = node.Find<int64_t>("k"); k && node.Is("TopK")) {
    node.attributes["k"] = std::vector<int64_t>{*k};
  }
  MoveAttributesToInputs(node);
  ABSL_RETURN_IF_ERROR(node.Is("Upsample") || node.Is("Resize") ? UpgradeResize(node)
                                                                : UpgradeOthers(node));
  return std::vector<Node>{std::move(node)};
}

ValueId OpsetUpgrader::NewValue(const Node& node, std::string_view role) {
  const bool named = node.output() != ValueId::kNone;
  return graph_.AddValue(
      fresh_name_(absl::StrCat(named ? graph_.value(node.output()).name : node.op, "_", role)));
}

ValueId OpsetUpgrader::NewConstant(const Node& node, std::string_view role, const Tensor& tensor) {
  const ValueId id = NewValue(node, role);
  graph_.SetConstant(id, Constant(tensor));
  return id;
}

void OpsetUpgrader::MoveAttributesToInputs(Node& node) {
  const DType data_type = graph_.value(node.input(0)).type.dtype;
  for (const MovedAttribute& moved : kMovedAttributes) {
    if (opset_ >= moved.since || !Matches(moved.op, node.op)) continue;
    const auto found = node.attributes.find(moved.attribute);
    if (found == node.attributes.end()) continue;
    const DType real = data_type == DType::kUnknown ? DType::kFloat32 : data_type;
    if (const std::optional<Tensor> tensor = AsTensor(found->second, real)) {
      SetInput(node, moved.input, NewConstant(node, moved.attribute, *tensor));
      node.attributes.erase(found);
    }
  }
}

absl::Status OpsetUpgrader::UpgradeResize(Node& node) {
  if (opset_ >= 11 && node.Is("Resize")) {
    if (node.Text("coordinate_transformation_mode") == "tf_half_pixel_for_nn") {
      const bool is_nearest = node.Text("mode").empty() || node.Text("mode") == "nearest";
      if (!is_nearest || node.Text("nearest_mode") != "floor") {
        return Unsupported(
            "no opset after 12 has the mode tf_half_pixel_for_nn; export it with another");
      }
      // Its coordinates are half_pixel's plus a half, so rounding them down is rounding those.
      node.attributes["coordinate_transformation_mode"] = "half_pixel";
      node.attributes["nearest_mode"] = "round_prefer_ceil";
    }
    // Before opset 13, an unused roi or scales had to be given as an empty tensor.
    for (size_t i = 1; i < node.operands.size(); ++i) {
      const Constant* constant = graph_.ConstantBehind(node.operands[i]);
      if (constant && constant->size() == 0) node.operands[i] = ValueId::kNone;
    }
    return absl::OkStatus();
  }
  // Opset 10 leaves the rounding open. ONNX Runtime rounds down when enlarging, and up otherwise.
  const std::optional<Tensor> scales = graph_.SmallConstant(node.input(1));
  const std::vector<double> factors = scales ? scales->ToDoubles() : std::vector<double>();
  const bool shrinks = std::ranges::any_of(factors, [](double factor) { return factor < 1; });
  const bool grows = std::ranges::any_of(factors, [](double factor) { return factor > 1; });
  if (node.Is("Resize") && node.Text("mode") != "linear" && (!scales || (shrinks && grows))) {
    return Unsupported(
        "the rounding of a nearest Resize at opset 10 depends on its scales, which "
        "here leave no single answer; export the model at opset 11 or later");
  }
  node.op = "Resize";
  node.operands = {node.input(0), ValueId::kNone, node.input(1)};
  node.attributes["coordinate_transformation_mode"] = "asymmetric";
  node.attributes["nearest_mode"] = shrinks ? "ceil" : "floor";
  if (node.Text("mode") == "bilinear") node.attributes["mode"] = "linear";
  return absl::OkStatus();
}

absl::Status OpsetUpgrader::UpgradeOthers(Node& node) {
  if (node.Is("Scatter")) node.op = "ScatterElements";
  if (opset_ < 9 && node.Is("BatchNormalization")) {
    if (node.Find<int64_t>("spatial") && !node.Flag("spatial")) {
      return Unsupported("no opset after 8 has spatial=0; export the model with spatial=1");
    }
    node.attributes.erase("spatial");
  }
  if (opset_ < 16 && node.Is("RoiAlign")) {
    node.attributes["coordinate_transformation_mode"] = "output_half_pixel";
  }
  if (opset_ < 18 && node.Is("Split") && !node.has_input(1)) {
    node.attributes["num_outputs"] = static_cast<int64_t>(node.outputs.size());
  }
  if (opset_ < 20 && node.Is("GridSample") && node.Text("mode").starts_with("bi")) {
    node.attributes["mode"] = node.Text("mode").substr(2);
  }
  if (opset_ < 21 && node.Is("GroupNormalization")) return SpreadGroupParameters(node);
  return absl::OkStatus();
}

// Before opset 13, these ops worked on everything from their axis on.
std::vector<Node> OpsetUpgrader::UpgradeSoftmax(Node node) {
  const ValueId input = node.input(0);
  const int64_t axis = node.Find<int64_t>("axis") ? node.Int("axis") : 1;
  node.attributes["axis"] = int64_t{-1};
  if (graph_.value(input).type.IsLastAxis(axis)) return {std::move(node)};

  const ValueId output = node.output();
  const ValueId shape = NewValue(node, "shape");
  const ValueId rows = NewValue(node, "rows");
  const ValueId flat = NewValue(node, "flat");
  node.operands = {rows};
  node.outputs = {flat};
  return {Node{"Shape", {input}, {shape}}, Node{"Flatten", {input}, {rows}, {{"axis", axis}}},
          std::move(node), Node{"Reshape", {flat, shape}, {output}}};
}

// Before opset 21, the scale and the bias had one number a group; now they have one a channel.
absl::Status OpsetUpgrader::SpreadGroupParameters(Node& node) {
  const TensorType type = graph_.value(node.input(0)).type;
  for (size_t i = 1; i < node.operands.size(); ++i) {
    const std::optional<Tensor> per_group = graph_.SmallConstant(node.operands[i]);
    if (!per_group || per_group->size() == 0 || type.rank() < 2 || (*type.shape)[1] <= 0 ||
        (*type.shape)[1] % per_group->size() != 0) {
      return Unsupported(
          "its parameters cannot be spread over its channels; export it at opset 21");
    }
    const int64_t channels = (*type.shape)[1];
    const int64_t groups = per_group->size();
    const Tensor spread =
        per_group->Take({channels}, StridedOffsets({groups, channels / groups}, {1, 0}));
    node.operands[i] = NewConstant(node, i == 1 ? "scale" : "bias", spread);
  }
  return absl::OkStatus();
}

}  // namespace qconv
