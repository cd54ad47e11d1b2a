#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"

namespace qconv {
namespace {

absl::StatusOr<Tensors> EvalConstant(const OpCall& call) {
  const auto* value = call.node.Find<Constant>("value");
  if (value == nullptr) return Unsupported("sparse and string constants are not supported");
  return Only(value->Materialize());
}

absl::StatusOr<Tensors> EvalConstantOfShape(const OpCall& call) {
  const auto* value = call.node.Find<Constant>("value");
  ABSL_ASSIGN_OR_RETURN(const Tensor element,
                        value ? value->Materialize() : Tensor::FloatScalar(0));
  if (element.size() != 1) return ModelFault("its value must be one number");
  ABSL_RETURN_IF_ERROR(CheckShape(call.Ints(0)));
  return Tensors{BroadcastTo(element.Reshaped({}), call.Ints(0))};
}

absl::StatusOr<Tensors> EvalShape(const OpCall& call) {
  const Shape& shape = call[0].shape();
  const auto rank = std::ssize(shape);
  const auto position = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = position(call.node.Int("start"));
  const int64_t end = call.node.Find<int64_t>("end") ? position(call.node.Int("end")) : rank;
  return Tensors{Tensor::IntList({shape.begin() + start, shape.begin() + std::max(start, end)})};
}

absl::StatusOr<Tensors> EvalSize(const OpCall& call) {
  return Tensors{Tensor::FromInts(DType::kInt64, {}, {call[0].size()})};
}

absl::StatusOr<Tensors> EvalRange(const OpCall& call) {
  if (call[0].size() != 1 || call[1].size() != 1 || call[2].size() != 1) {
    return ModelFault("its start, limit and delta must be one number each");
  }
  const double start = call[0].ToDoubles()[0];
  const double delta = call[2].ToDoubles()[0];
  const double count = std::max(std::ceil((call[1].ToDoubles()[0] - start) / delta), 0.0);
  if (!std::isfinite(count)) return ModelFault("it never reaches its limit");
  const Shape shape = {static_cast<int64_t>(std::min(count, 0x1p62))};
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  std::vector<double> numbers(shape[0]);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = start + static_cast<double>(i) * delta;
  return Tensors{Tensor::FromDoubles(call[0].dtype(), shape, numbers)};
}

absl::StatusOr<Tensors> EvalEyeLike(const OpCall& call) {
  const Shape& shape = call[0].shape();
  const DType dtype =
      call.node.Flag("dtype") ? static_cast<DType>(call.node.Int("dtype")) : call[0].dtype();
  if (shape.size() != 2) return ModelFault("it needs a matrix");
  if (BitsOf(dtype) == 0) return Unsupported(NameOf(dtype), " is not supported");
  const int64_t diagonal = call.node.Int("k");
  std::vector<int64_t> ones(call[0].size());
  for (int64_t at = 0; at < std::ssize(ones); ++at) {
    ones[at] = at % shape[1] - at / shape[1] == diagonal ? 1 : 0;
  }
  return Tensors{Tensor::FromInts(dtype, shape, ones)};
}

absl::StatusOr<Tensors> EvalOneHot(const OpCall& call) {
  if (call[1].size() != 1 || call[2].size() != 2) {
    return ModelFault("it needs one depth and two values");
  }
  Shape shape = call[0].shape();
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), shape.size() + 1));
  const int64_t depth = call.Ints(1)[0];
  const int64_t inner = ElementCount(shape, axis, shape.size());
  shape.insert(shape.begin() + axis, depth);
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  const std::vector<int64_t> indices = call.Ints(0);
  std::vector<int64_t> hot(ElementCount(shape));
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    const int64_t index = indices[i] < 0 ? indices[i] + depth : indices[i];
    if (index >= 0 && index < depth) hot[(i / inner * depth + index) * inner + i % inner] = 1;
  }
  return Tensors{call[2].Take(shape, hot)};
}

}  // namespace

std::vector<OpDef> GeneratorOps() {
  return {
      {.op = "Constant", .eval = EvalConstant},
      {.op = "ConstantOfShape", .eval = EvalConstantOfShape, .roles = {Role::kParameter}},
      {.op = "EyeLike", .eval = EvalEyeLike, .roles = {Role::kShapeOnly}},
      {.op = "OneHot", .eval = EvalOneHot, .roles = {Role::kParameter}},
      {.op = "Range", .eval = EvalRange, .roles = {Role::kParameter}},
      {.op = "Shape", .eval = EvalShape, .roles = {Role::kShapeOnly}},
      {.op = "Size", .eval = EvalSize, .roles = {Role::kShapeOnly}},
  };
}

}  // namespace qconv
