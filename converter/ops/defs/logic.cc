#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/ops/code_table.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"

namespace qconv {
namespace {

// For each code of `grid`, how many numbers of both grids lie below its own. Places compare as the
// numbers do.
Tensor PlacesAmong(const Encoding& grid, const std::array<Encoding, 2>& both) {
  const std::vector<double> own = Dequantize(AllCodes(grid.type()), grid).ToDoubles();
  std::vector<int64_t> places(own.size());
  for (const Encoding& other : both) {
    const std::vector<double> numbers = Dequantize(AllCodes(other.type()), other).ToDoubles();
    size_t below = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      while (below < numbers.size() && numbers[below] < own[i]) ++below;
      places[i] += static_cast<int64_t>(below);
    }
  }
  return Tensor::FromInts(DType::kInt32, {std::ssize(places)}, places);
}

absl::StatusOr<IntegerKernel> PrepareComparison(const KernelRequest& request) {
  const std::array grids = {request.input_grid(0), request.input_grid(1)};
  return [grids, first = PlacesAmong(grids[0], grids), second = PlacesAmong(grids[1], grids),
          eval = request.def.eval](const OpCall& call) {
    const Tensors places = {LookUp(first, call[0], grids[0].type()),
                            LookUp(second, call[1], grids[1].type())};
    return eval({call.node, places, call.pool});
  };
}

template <typename Predicate>
OpDef Test(std::string_view op, Predicate predicate, bool commutative = false) {
  return {.op = std::string(op),
          .eval =
              [predicate](const OpCall& call) {
                return Only(Combine(call[0], call[1], DType::kBool, predicate));
              },
          .commutative = commutative,
          .broadcasts = true,
          .prepare = PrepareComparison};
}

// `combine` works on the bits of two integers.
OpDef Bitwise(std::string_view op, uint64_t (*combine)(const Node&, uint64_t, uint64_t)) {
  return {.op = std::string(op),
          .eval =
              [combine](const OpCall& call) {
                return Only(CombineAs<int64_t>(
                    call[0], call.inputs.back(), call[0].dtype(),
                    [&](int64_t a, int64_t b) { return combine(call.node, a, b); }));
              },
          .broadcasts = true};
}

uint64_t Shift(const Node& node, uint64_t bits, uint64_t distance) {
  if (distance >= 64) return 0;
  return node.Text("direction") == "LEFT" ? bits << distance : bits >> distance;
}

absl::StatusOr<Tensors> EvalIsInf(const OpCall& call) {
  const bool negative = call.node.Flag("detect_negative");
  const bool positive = call.node.Flag("detect_positive");
  return Only(CombineAs<double>(call[0], call[0], DType::kBool, [&](double x, double /*same*/) {
    return std::isinf(x) && (x < 0 ? negative : positive);
  }));
}

absl::StatusOr<Tensors> EvalNot(const OpCall& call) {
  return Only(Combine(call[0], Tensor(DType::kBool, {}), DType::kBool, std::equal_to<>()));
}

absl::StatusOr<Tensors> EvalIsNaN(const OpCall& call) {
  return Only(Combine(call[0], call[0], DType::kBool, std::not_equal_to<>()));
}

absl::StatusOr<Tensors> EvalWhere(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(Shape shape, Broadcast(call[0].shape(), call[1].shape()));
  ABSL_ASSIGN_OR_RETURN(shape, Broadcast(shape, call[2].shape()));
  if (call[1].dtype() != call[2].dtype()) return ModelFault("its branches differ in type");
  const std::vector<int64_t> condition = BroadcastTo(call[0], shape).ToInts();
  const std::array branches = {BroadcastTo(call[2], shape), BroadcastTo(call[1], shape)};
  Tensor result(call[1].dtype(), shape);
  const size_t width = BytesOf(result.dtype());
  for (size_t i = 0; i < condition.size(); ++i) {
    branches[condition[i] != 0 ? 1 : 0].bytes().copy(&result.mutable_elements<char>()[i * width],
                                                     width, i * width);
  }
  return Tensors{result};
}

}  // namespace

std::vector<OpDef> LogicOps() {
  return {
      Test("Equal", std::equal_to<>(), /*commutative=*/true),
      Test("Less", std::less<>()),
      Test("LessOrEqual", std::less_equal<>()),
      Test("Greater", std::greater<>()),
      Test("GreaterOrEqual", std::greater_equal<>()),
      Test("And", std::logical_and<>(), /*commutative=*/true),
      Test("Or", std::logical_or<>(), /*commutative=*/true),
      Test("Xor", std::not_equal_to<>(), /*commutative=*/true),
      {.op = "Not", .eval = EvalNot, .broadcasts = true},
      {.op = "IsNaN", .eval = EvalIsNaN},
      {.op = "IsInf", .eval = EvalIsInf},
      Bitwise("BitwiseAnd", [](const Node&, uint64_t a, uint64_t b) { return a & b; }),
      Bitwise("BitwiseOr", [](const Node&, uint64_t a, uint64_t b) { return a | b; }),
      Bitwise("BitwiseXor", [](const Node&, uint64_t a, uint64_t b) { return a ^ b; }),
      Bitwise("BitwiseNot", [](const Node&, uint64_t a, uint64_t) { return ~a; }),
      Bitwise("BitShift", Shift),
      {.op = "Where",
       .eval = EvalWhere,
       .roles = {Role::kParameter, Role::kData},
       .flow = Flow::kSelects,
       .broadcasts = true},
  };
}

}  // namespace qconv
