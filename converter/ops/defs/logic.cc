#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"

namespace qconv {
namespace {

template <typename Predicate>
OpDef Test(std::string_view op, Predicate predicate, bool commutative = false) {
  return {.op = std::string(op),
          .eval =
              [predicate](const OpCall& call) {
                return Only(Combine(call[0], call[1], DType::kBool, predicate));
              },
          .commutative = commutative,
          .broadcasts = true};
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

absl::StatusOr<Tensors> EvalCast(const OpCall& call) {
  const DType to = call.has(1) ? call[1].dtype() : static_cast<DType>(call.node.Int("to"));
  if (BitsOf(to) == 0) return Unsupported("casts to ", NameOf(to), " are not supported");
  return Tensors{call[0].Cast(to)};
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
      {.op = "Where",
       .eval = EvalWhere,
       .roles = {Role::kParameter, Role::kData},
       .flow = Flow::kSelects,
       .broadcasts = true},
      {.op = "Cast",
       .eval = EvalCast,
       .broadcasts = true,
       .range = [](const Node&, std::span<const Interval> inputs) { return inputs[0]; }},
      {.op = "CastLike", .eval = EvalCast, .roles = {Role::kData, Role::kShapeOnly}},
  };
}

}  // namespace qconv
