#include "converter/verify/seeding.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <vector>

#include "converter/analysis/clamps.h"
#include "converter/base/limits.h"

namespace qconv {
namespace {

constexpr int64_t kDynamicSize = 32;
constexpr double kOvershoot = 0.125;  // of a range, at each end

// The smallest axis that the value indexes, seen through ops that only move or cast it.
std::optional<int64_t> IndexLimit(const Graph& graph, const OpRegistry& ops, ValueId start) {
  std::optional<int64_t> limit;
  std::set<ValueId> seen = {start};
  for (std::vector<ValueId> pending = {start}; !pending.empty();) {
    const Value& value = graph.value(pending.back());
    pending.pop_back();
    for (const Use use : value.uses) {
      const Node& node = graph.node(use.node);
      const Role role = ops.RoleOf(graph, use);
      if (role == Role::kIndices) {
        const Shape table = graph.value(node.input(0)).type.shape.value_or(Shape());
        const absl::StatusOr<int> axis = NormalizeAxis(node.Int("axis"), table.size());
        const int64_t size = axis.ok() ? std::max<int64_t>(table[*axis], 1) : 1;
        limit = std::min(limit.value_or(size), size);
      } else if (role == Role::kData && (node.Is("Cast") || ops.FlowOf(node) == Flow::kSelects)) {
        std::ranges::copy_if(node.outputs, std::back_inserter(pending), [&](ValueId id) {
          return id != ValueId::kNone && seen.insert(id).second;
        });
      }
    }
  }
  return limit;
}

std::optional<Interval> WholeNumberRange(const Graph& graph, const OpRegistry& ops, ValueId id) {
  if (const std::optional<int64_t> limit = IndexLimit(graph, ops, id))
    return Interval{0, static_cast<double>(*limit - 1)};
  const DType dtype = graph.value(id).type.dtype;
  if (IsFloat(dtype)) return std::nullopt;
  if (!IsInteger(dtype) || BitsOf(dtype) > 16) return Interval{0, 1};
  const CodeType codes = CodeType::Of(dtype);  // pixels, or codes
  return Interval{static_cast<double>(codes.min()), static_cast<double>(codes.max())};
}

// Whether it is read as indices alone, which ONNX lets be negative.
bool CountsFromEnd(const Graph& graph, const OpRegistry& ops, const Value& value) {
  return IsSigned(value.type.dtype) && !value.uses.empty() &&
         std::ranges::all_of(value.uses,
                             [&](Use use) { return ops.RoleOf(graph, use) == Role::kIndices; });
}

// Whether it is only ever taken as true or false, as any number can be.
bool IsOnlyTested(const Graph& graph, const Value& value) {
  return IsInteger(value.type.dtype) && IsSigned(value.type.dtype) &&
         std::ranges::all_of(value.uses, [&](Use use) {
           const Node& node = graph.node(use.node);
           return node.Is("Cast") && graph.value(node.output()).type.dtype == DType::kBool;
         });
}

// Whether an output holds its codes. A target may then skip its Quantize, and so its clamp.
bool IsHandedToOutput(const Graph& graph, const OpRegistry& ops, ValueId start) {
  for (std::vector<ValueId> pending = {start}; !pending.empty();) {
    const Value& value = graph.value(pending.back());
    pending.pop_back();
    for (const Use use : value.uses) {
      for (const ValueId id : graph.node(use.node).outputs) {
        if (use.operand != 0 || id == ValueId::kNone || !IsHandedOn(graph, ops, id)) continue;
        if (graph.value(id).is_output) return true;
        pending.push_back(id);
      }
    }
  }
  return false;
}

// The standard fixes this generator's output, but not that of its distributions.
std::mt19937 GeneratorFor(const Value& value, Seed seed) {
  std::vector<uint32_t> words(value.name.begin(), value.name.end());
  if (seed.number > 0) words.push_back(seed.number);
  std::seed_seq sequence(words.begin(), words.end());
  return std::mt19937(sequence);
}

double Uniform(std::mt19937& random) { return std::ldexp(random() >> 8, -24); }

// Most real numbers are small. Uniform ones would saturate the layers after, and so test little.
double Bell(Interval range, std::mt19937& random) {
  double position = -1;
  for (int i = 0; i < 4; ++i) position += Uniform(random) / 2;
  const bool negative = range.hi == 0 || (position < 0 && range.lo < 0);
  return std::abs(position) * (negative ? range.lo : range.hi);
}

double Loud(Interval range, std::mt19937& random) {
  const double position = std::clamp(1.5 * Uniform(random) - 0.25, 0.0, 1.0);
  return range.lo + position * (range.hi - range.lo);
}

}  // namespace

Tensor SeededTensor(const Graph& graph, const OpRegistry& ops, ValueId id, Seed seed) {
  const Value& value = graph.value(id);
  if (!value.type.shape || BitsOf(value.type.dtype) == 0) return {};
  Shape shape = *value.type.shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == kDynamic) shape[axis] = axis == 0 ? 1 : kDynamicSize;
  }
  if (!CheckShape(shape).ok() || ElementCount(shape) > kMostComputedElements) return {};

  std::mt19937 random = GeneratorFor(value, seed);
  std::vector<double> numbers(ElementCount(shape));
  if (std::optional<Interval> whole = WholeNumberRange(graph, ops, id)) {
    if (seed.is_loud && CountsFromEnd(graph, ops, value)) whole->lo = -whole->hi - 1;
    if (seed.is_loud && IsOnlyTested(graph, value)) whole = whole->Hull({-3, 3});
    for (double& x : numbers)
      x = whole->lo + std::floor((whole->hi - whole->lo + 1) * Uniform(random));
  } else {
    Interval range = value.encoding() ? value.encoding()->range() : Interval{-1, 1};
    if (seed.is_loud && IsHandedToOutput(graph, ops, id))
      range = range.Widened(kOvershoot * (range.hi - range.lo));
    for (double& x : numbers) x = (seed.is_loud ? Loud : Bell)(range, random);
  }
  return Tensor::FromDoubles(value.type.dtype, shape, numbers);
}

Tensor SeededSwitches(const Graph& graph, const OpRegistry& ops, ValueId id, double other,
                      Seed seed) {
  const Tensor like = SeededTensor(graph, ops, id);
  if (!like.has_value()) return {};
  std::mt19937 random = GeneratorFor(graph.value(id), seed);
  std::vector<double> numbers(like.size());
  for (double& x : numbers) x = Uniform(random) < 0.5 ? 0 : other;
  return Tensor::FromDoubles(like.dtype(), like.shape(), numbers);
}

std::map<ValueId, Assumption> AssumptionsOf(const Journal& journal) {
  std::map<ValueId, Assumption> assumptions;
  for (const EditRecord& edit : journal.edits) {
    for (const Assumption& assumption : edit.assumptions) {
      // All that is assumed of one tensor must hold.
      Interval& others = assumptions.emplace(assumption.value, assumption).first->second.others;
      others = others.ClampedTo(assumption.others);
    }
  }
  return assumptions;
}

Tensors SeededInputs(const Graph& input, const Graph& final, const Journal& journal,
                     const OpRegistry& ops, Seed seed) {
  const std::map<ValueId, Assumption> assumptions = AssumptionsOf(journal);
  Tensors inputs;
  for (const ValueId id : final.inputs()) {
    // A given grid says best where the real inputs lie.
    const Graph& graph = input.value(id).encoding() || !input.value(id).is_float() ? input : final;
    const bool is_switch =
        assumptions.contains(id) &&
        (input.value(id).is_float() || assumptions.at(id).others == Interval::Point(1));
    inputs.push_back(is_switch ? SeededSwitches(graph, ops, id, assumptions.at(id).others.lo, seed)
                               : SeededTensor(graph, ops, id, seed));
  }
  return inputs;
}

}  // namespace qconv
