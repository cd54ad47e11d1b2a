#include "converter/cases/graph_match.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <utility>
#include <variant>

namespace qconv {
namespace {

constexpr double kTolerance = 1e-5;

bool SameNumbers(const Value& expected, const Value& actual) {
  const absl::StatusOr<Tensor> a = expected.constant->Materialize();
  const absl::StatusOr<Tensor> b = actual.SimulatedConstant().Materialize();
  return a.ok() && b.ok() && a->shape() == b->shape() &&
         std::ranges::equal(a->ToDoubles(), b->ToDoubles(), [](double x, double y) {
           return x == y || std::abs(x - y) <= kTolerance * std::abs(x);
         });
}

bool SameOp(const Node& a, const Node& b) {
  const auto same = [](const auto& x, const auto& y) {
    return x.first == y.first && (std::holds_alternative<Body>(x.second) ||
                                  SameAttribute(x.second, y.second, kTolerance));
  };
  return a.op == b.op && a.operands.size() == b.operands.size() &&
         a.outputs.size() == b.outputs.size() &&
         std::ranges::equal(a.attributes, b.attributes, same);
}

class Pairing {
 public:
  Pairing(const Graph& expected, const Graph& actual) : expected_(expected), actual_(actual) {}

  absl::Status Pair(ValueId wanted, ValueId found) {
    if (wanted == ValueId::kNone || found == ValueId::kNone) {
      return wanted == found ? absl::OkStatus() : ModelFault("an optional operand differs");
    }
    const Value& a = expected_.value(wanted);
    const Value& b = actual_.value(found);
    absl::Status differs = ModelFault("expected '", a.name, "', but found '", b.name, "'");
    if (const auto known = pairs.find(a.name); known != pairs.end()) {
      return known->second == found ? absl::OkStatus() : differs;
    }
    if (!taken_.insert(found).second || ((a.is_input || a.is_output) && a.name != b.name)) {
      return differs;
    }
    pairs[a.name] = found;
    if (a.constant) return b.constant && SameNumbers(a, b) ? absl::OkStatus() : differs;
    const Node* first = expected_.ProducerOf(wanted);
    const Node* second = actual_.ProducerOf(found);
    if (first == nullptr || second == nullptr) return first == second ? absl::OkStatus() : differs;
    if (!SameOp(*first, *second)) return differs;
    for (size_t i = 0; i < first->outputs.size(); ++i) {
      ABSL_RETURN_IF_ERROR(Pair(first->outputs[i], second->outputs[i]));
    }
    for (size_t i = 0; i < first->operands.size(); ++i) {
      ABSL_RETURN_IF_ERROR(Pair(first->operands[i], second->operands[i]));
    }
    return absl::OkStatus();
  }

  std::map<std::string, ValueId> pairs;

 private:
  const Graph& expected_;
  const Graph& actual_;
  std::set<ValueId> taken_;
};

}  // namespace

absl::StatusOr<std::map<std::string, ValueId>> MatchGraphs(const Graph& expected,
                                                           const Graph& actual) {
  if (expected.outputs().size() != actual.outputs().size() ||
      expected.Nodes().size() != actual.Nodes().size()) {
    return ModelFault("the numbers of outputs or of nodes differ");
  }
  Pairing pairing(expected, actual);
  for (size_t i = 0; i < expected.outputs().size(); ++i) {
    ABSL_RETURN_IF_ERROR(pairing.Pair(expected.outputs()[i], actual.outputs()[i]));
  }
  return std::move(pairing.pairs);
}

}  // namespace qconv
