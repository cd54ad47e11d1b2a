#include "passes/repair/masks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "converter/analysis/ranges.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

// Swin's mask is -100, and no position bias comes near it. An input must be more blatant.
constexpr double kHugeConstant = 100;
constexpr double kHugeInput = 1000;
constexpr int kMostHops = 64;
constexpr int64_t kLongestRow = 1 << 16;  // if its length is not known

// Walks back from a Softmax, and keeps what it finds.
class Tracer {
 public:
  Tracer(const Graph& graph, const OpRegistry& ops, std::map<ValueId, MaskedValue>& found)
      : graph_(graph), ops_(ops), ranges_(graph, ops), found_(found) {}

  // Null if the value holds no masked element of this sign.
  const MaskedValue* Trace(ValueId id, double sign, int hops_left = kMostHops) {
    if (hops_left > 0 && !found_.contains(id) && tried_.emplace(id, sign).second) {
      if (std::optional<MaskedValue> masked = Examine(id, sign, hops_left - 1))
        found_[id] = *std::move(masked);
    }
    return found_.contains(id) && found_[id].sign == sign ? &found_[id] : nullptr;
  }

 private:
  using Found = std::optional<MaskedValue>;

  Found Examine(ValueId id, double sign, int hops) {
    const Value& value = graph_.value(id);
    if (value.type.dtype != DType::kFloat32) return std::nullopt;
    if (value.constant) return FromConstant(*value.constant, sign);
    const Node* node = graph_.ProducerOf(id);
    if (node == nullptr) return FromInput(id, sign);
    if (node->Is("Add") || node->Is("Sub")) return FromSum(*node, sign, hops);
    if (node->Is("Mul") || node->Is("Div")) return FromProduct(*node, sign, hops);
    if (node->Is("Neg")) return Scaled(node->input(0), -1, sign, hops);
    return ops_.FlowOf(*node) == Flow::kSelects && node->outputs.size() == 1
               ? FromChoice(value.producer, sign, hops)
               : std::nullopt;
  }

  static Found FromConstant(const Constant& constant, double sign) {
    MaskedValue masked{sign};
    const absl::StatusOr<Tensor> numbers = constant.Materialize();
    if (!numbers.ok()) return std::nullopt;
    for (const double number : numbers->elements<float>()) {
      masked.depth = std::min(masked.depth, sign * number);
      if (sign * number > -kHugeConstant)
        masked.live = masked.live.Hull(Interval::Point(sign * number));
    }
    return masked.depth <= -kHugeConstant ? Found(masked) : std::nullopt;
  }

  Found FromInput(ValueId id, double sign) const {
    const Encoding* grid = graph_.value(id).encoding();
    const Interval range = grid ? grid->range() * Interval::Point(sign) : Interval{};
    if (range.lo > -kHugeInput || range.hi > 0) return std::nullopt;
    const Interval huge =
        Interval{std::numeric_limits<float>::lowest(), -kHugeInput} * Interval::Point(sign);
    return MaskedValue{
        .sign = sign, .live = Interval::Point(0), .depth = range.lo, .assumptions = {{id, huge}}};
  }

  Interval Live(ValueId id, double sign, int hops) {
    const MaskedValue* masked = Trace(id, sign, hops);
    return masked ? masked->live : ranges_.Of(id) * Interval::Point(sign);
  }

  Found FromSum(const Node& node, double sign, int hops) {
    const std::array signs = {sign, node.Is("Sub") ? -sign : sign};
    const std::array lives = {Live(node.input(0), signs[0], hops),
                              Live(node.input(1), signs[1], hops)};
    MaskedValue sum{sign, lives[0] + lives[1]};
    for (const int side : {0, 1}) {
      const MaskedValue* masked = Trace(node.input(side), signs[side], hops);
      if (masked == nullptr) continue;
      sum.depth += masked->depth;
      sum.sources.push_back(
          {.value = node.input(side), .shift = std::max(lives[1 - side].hi, 0.0)});
    }
    return sum.sources.empty() ? std::nullopt : Found(sum);
  }

  Found FromChoice(NodeId id, double sign, int hops) {
    const Node& node = graph_.node(id);
    MaskedValue choice{sign, Interval::Point(0)};
    for (const Use use : ops_.FloatOperands(graph_, id, Role::kData)) {
      choice.live = choice.live.Hull(Live(node.input(use.operand), sign, hops));
      const MaskedValue* masked = Trace(node.input(use.operand), sign, hops);
      if (masked == nullptr) continue;
      choice.depth = std::min(choice.depth, masked->depth);
      choice.sources.push_back({node.input(use.operand)});
    }
    for (const Use use : ops_.FloatOperands(graph_, id, Role::kLevel)) {
      const Interval level = ranges_.Of(node.input(use.operand)) * Interval::Point(sign);
      if (level.magnitude() < kHugeConstant) choice.live = choice.live.Hull(level);
    }
    return choice.sources.empty() ? std::nullopt : Found(choice);
  }

  Found Scaled(ValueId id, double factor, double sign, int hops) {
    const MaskedValue* masked =
        std::isnormal(factor) ? Trace(id, std::copysign(1.0, sign * factor), hops) : nullptr;
    if (masked == nullptr) return std::nullopt;
    const double size = std::abs(factor);
    return MaskedValue{.sign = sign,
                       .live = {masked->live.lo * size, masked->live.hi * size},
                       .depth = masked->depth * size,
                       .sources = {{id, 1 / size}}};
  }

  Found FromProduct(const Node& node, double sign, int hops) {
    for (const int side : {1, 0}) {
      const std::optional<Tensor> factor = graph_.SmallConstant(node.input(side));
      if (!factor || factor->size() != 1 || (node.Is("Div") && side == 0)) continue;
      const double number = factor->ToDoubles()[0];
      const ValueId other = node.input(1 - side);
      if (node.Is("Div")) return Scaled(other, 1 / number, sign, hops);
      if (std::abs(number) < kHugeConstant) return Scaled(other, number, sign, hops);

      std::vector<Assumption> assumptions;
      const Interval range = SwitchRange(other, assumptions, hops);
      const double on = range.hi > -range.lo ? 1 : -1;
      if (!(Interval{0, 1} * Interval::Point(on)).Widened(0.02).Contains(range))
        return std::nullopt;
      Found product = Scaled(node.input(side), on, sign, hops);
      if (!product) return std::nullopt;
      product->live = Interval::Point(0);
      product->assumptions = std::move(assumptions);
      return product;
    }
    return std::nullopt;
  }

  // The range of a tensor that switches a mask on and off, if what it is made from holds 0 and 1.
  Interval SwitchRange(ValueId id, std::vector<Assumption>& assumptions, int hops) {
    const Value& value = graph_.value(id);
    if (value.constant || value.type.dtype == DType::kBool) return ranges_.Of(id);
    // Its grid was measured on numbers that no switch holds.
    if (value.encoding() != nullptr && value.encoding()->range().magnitude() > kBeyondASwitch)
      return value.encoding()->range();
    const Node* node = hops > 0 ? graph_.ProducerOf(id) : nullptr;
    const auto of_input = [&](int input) {
      return SwitchRange(node->input(input), assumptions, hops / 2);
    };
    Interval range = value.is_float() ? ranges_.Of(id) : Interval{0, 1};
    if (node != nullptr && (node->Is("Sub") || node->Is("Add") || node->Is("Mul"))) {
      const std::array inputs = {of_input(0), of_input(1)};
      range = ops_.Find(*node)->range(*node, inputs);
    } else if (node != nullptr &&
               (node->Is("Cast") || (ops_.FlowOf(*node) == Flow::kSelects &&
                                     ops_.Find(*node)->RoleOf(1) == Role::kParameter))) {
      range = SwitchRange(node->input(0), assumptions, hops - 1);
    } else {
      assumptions.push_back({id});
    }
    return value.encoding() ? range.ClampedTo(value.encoding()->range()) : range;
  }

  const Graph& graph_;
  const OpRegistry& ops_;
  RangeAnalysis ranges_;
  std::map<ValueId, MaskedValue>& found_;
  std::set<std::pair<ValueId, double>> tried_;
};

double Margin(const Graph& graph, const Node& softmax, int bits) {
  const Shape shape = graph.value(softmax.input(0)).type.shape.value_or(Shape());
  const absl::StatusOr<int> axis = NormalizeAxis(softmax.Int("axis"), shape.size());
  const int64_t length = axis.ok() && shape[*axis] > 0 ? shape[*axis] : kLongestRow;
  const Encoding* output = graph.value(softmax.output()).encoding();
  return std::log(2 * static_cast<double>(length) /
                  (output ? output->scale() : std::ldexp(1, -bits)));
}

void Lower(std::map<ValueId, MaskedValue>& values, ValueId id, double ceiling) {
  MaskedValue& masked = values.at(id);
  if (ceiling >= masked.ceiling) return;
  masked.ceiling = ceiling;
  for (const MaskedValue::Source& source : masked.sources)
    Lower(values, source.value, ceiling * source.gain - source.shift);
}

void Gather(const std::map<ValueId, MaskedValue>& values, ValueId id, std::set<ValueId>& into) {
  if (!into.insert(id).second) return;
  for (const MaskedValue::Source& source : values.at(id).sources)
    Gather(values, source.value, into);
}

// A masked value may change only if every reader of it is repaired too. Returns whether it found
// another mask that must stay.
bool FindObstacle(const Graph& graph, const OpRegistry& ops, std::vector<Mask>& masks) {
  std::set<NodeId> repaired;
  for (const Mask& mask : masks) {
    if (!mask.obstacle.empty()) continue;
    repaired.insert(mask.softmax);
    for (const ValueId id : mask.values) repaired.insert(graph.value(id).producer);
  }
  const auto is_repaired = [&](Use use) {
    return repaired.contains(use.node) || ops.RoleOf(graph, use) == Role::kShapeOnly;
  };
  for (Mask& mask : masks) {
    for (const ValueId id : mask.obstacle.empty() ? mask.values : std::set<ValueId>()) {
      const Value& value = graph.value(id);
      if (!value.is_output && std::ranges::all_of(value.uses, is_repaired)) continue;
      mask.obstacle =
          absl::StrCat(Quoted(value.name), " is also read by something other than a Softmax");
      return true;
    }
  }
  return false;
}

std::string FalseAssumption(const Graph& graph, const Masks& found, const Mask& mask,
                            const Cautions::Names& disproved) {
  for (const ValueId id : mask.values) {
    for (const Assumption& assumption : found.values.at(id).assumptions) {
      const std::string& name = graph.value(assumption.value).name;
      if (disproved.contains(name)) {
        return absl::StrCat("in the samples, ", Quoted(name), " does not hold ",
                            assumption.ToString());
      }
    }
  }
  return "";
}

}  // namespace

Masks FindMasks(const Graph& graph, const OpRegistry& ops, const Cautions::Names& disproved) {
  std::vector<NodeId> softmaxes = graph.Nodes();
  std::erase_if(softmaxes, [&](NodeId id) { return !graph.node(id).Is("Softmax"); });
  Masks found;
  if (softmaxes.empty()) return found;

  Tracer tracer(graph, ops, found.values);
  for (const NodeId id : softmaxes) {
    const Node& softmax = graph.node(id);
    const Value& scores = graph.value(softmax.input(0));
    const Encoding* grid =
        scores.quant.unspecified() ? graph.value(softmax.output()).encoding() : scores.encoding();
    const MaskedValue* masked = grid ? tracer.Trace(softmax.input(0), 1) : nullptr;
    if (masked == nullptr || masked->live.lo > masked->live.hi) continue;

    Mask mask{id, grid->type().bits};
    Gather(found.values, softmax.input(0), mask.values);
    const double ceiling = masked->live.lo - Margin(graph, softmax, mask.bits);
    const double lowest =
        scores.encoding() ? std::max(grid->range().lo, masked->depth) : masked->depth;
    if (!masked->live.bounded()) {
      mask.obstacle = "the scores have no range before they are masked";
    } else if (lowest > 2 * (ceiling - masked->live.hi)) {
      continue;
    } else {
      Lower(found.values, softmax.input(0), ceiling);
    }
    if (mask.obstacle.empty()) mask.obstacle = FalseAssumption(graph, found, mask, disproved);
    found.masks.push_back(std::move(mask));
  }
  while (FindObstacle(graph, ops, found.masks)) {
  }
  return found;
}

}  // namespace qconv
