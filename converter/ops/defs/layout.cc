#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/ops/axes.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"

namespace qconv {
namespace {

absl::StatusOr<Tensors> EvalIdentity(const OpCall& call) { return Tensors{call[0]}; }

absl::StatusOr<Tensors> EvalDropout(const OpCall& call) {
  if (absl::c_linear_search(call.Ints(2), 1)) return Unsupported("training mode is not supported");
  return Tensors{call[0], BroadcastTo(Tensor::FromInts(DType::kBool, {}, {1}), call[0].shape())};
}

absl::StatusOr<Tensors> EvalReshape(const OpCall& call) {
  Shape shape = call.Ints(1);
  for (size_t axis = 0; axis < std::min(shape.size(), call[0].rank()); ++axis) {
    if (shape[axis] == 0 && !call.node.Flag("allowzero")) shape[axis] = call[0].shape()[axis];
  }
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = call[0].size() / std::max<int64_t>(ElementCount(shape), 1);
  }
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  if (ElementCount(shape) != call[0].size()) {
    return ModelFault("it cannot reshape ", ToString(call[0].shape()), " to ",
                      ToString(call.Ints(1)));
  }
  return Tensors{call[0].Reshaped(shape)};
}

absl::StatusOr<Tensors> EvalFlatten(const OpCall& call) {
  const Shape& shape = call[0].shape();
  int64_t axis = call.node.Int("axis");
  if (axis != std::ssize(shape)) {
    ABSL_ASSIGN_OR_RETURN(axis, NormalizeAxis(axis, shape.size()));
  }
  return Tensors{
      call[0].Reshaped({ElementCount(shape, 0, axis), ElementCount(shape, axis, shape.size())})};
}

absl::StatusOr<Tensors> EvalSqueeze(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> axes,
                        NormalizeAxes(call.Ints(1), call[0].rank()));
  Shape shape;
  for (int64_t axis = 0; axis < std::ssize(call[0].shape()); ++axis) {
    const int64_t size = call[0].shape()[axis];
    const bool named = absl::c_linear_search(axes, axis);
    if (named && size != 1) return ModelFault("it cannot squeeze an axis of size ", size);
    if (!named && (size != 1 || !axes.empty())) shape.push_back(size);
  }
  return Tensors{call[0].Reshaped(shape)};
}

absl::StatusOr<Tensors> EvalUnsqueeze(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(std::vector<int64_t> axes,
                        NormalizeAxes(call.Ints(1), call[0].rank() + call[1].size()));
  std::ranges::sort(axes);
  Shape shape = call[0].shape();
  for (const int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return Tensors{call[0].Reshaped(shape)};
}

absl::StatusOr<Tensors> EvalTranspose(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> permutation,
                        PermutationOf(call.node, call[0].rank()));
  return Tensors{call[0].Transposed(permutation)};
}

absl::StatusOr<Tensors> EvalExpand(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Shape shape, Broadcast(call[0].shape(), call.Ints(1)));
  return Tensors{BroadcastTo(call[0], shape)};
}

absl::StatusOr<Tensors> EvalTile(const OpCall& call) {
  const std::vector<int64_t> repeats = call.Ints(1);
  if (repeats.size() != call[0].rank()) return ModelFault("it needs one count for each axis");
  Shape apart;
  Shape repeated;
  Shape joined;
  for (size_t axis = 0; axis < repeats.size(); ++axis) {
    const int64_t size = call[0].shape()[axis];
    apart.insert(apart.end(), {1, size});
    repeated.insert(repeated.end(), {repeats[axis], size});
    ABSL_RETURN_IF_ERROR(CheckShape(repeated));
    joined.push_back(repeats[axis] * size);
  }
  return Tensors{BroadcastTo(call[0].Reshaped(apart), repeated).Reshaped(joined)};
}

absl::StatusOr<Tensors> EvalConcat(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].rank()));
  Shape shape = call[0].shape();
  shape[axis] = 0;
  for (const Tensor& part : call.inputs) {
    if (!AppendAlong(axis, part.shape(), shape) || part.dtype() != call[0].dtype()) {
      return ModelFault("its inputs do not fit together");
    }
  }
  Tensor result(call[0].dtype(), shape);
  char* out = result.mutable_elements<char>().data();
  const int64_t rows = ElementCount(shape, 0, axis);
  for (int64_t row = 0; row < rows; ++row) {
    for (const Tensor& part : call.inputs) {
      const size_t length = part.bytes().size() / rows;
      out += part.bytes().copy(out, length, row * length);
    }
  }
  return Tensors{result};
}

absl::StatusOr<Tensors> EvalDepthToSpace(const OpCall& call) {
  const Shape& in = call[0].shape();
  const int64_t block = call.node.Int("blocksize");
  if (in.size() != 4 || block > in[1] || in[1] % (block * block) != 0) {
    return ModelFault("its blocks do not fit ", ToString(in));
  }
  const int64_t depth = in[1] / (block * block);
  const Tensor spread = call.node.Text("mode") == "CRD"
                            ? call[0]
                                  .Reshaped({in[0], depth, block, block, in[2], in[3]})
                                  .Transposed({0, 1, 4, 2, 5, 3})
                            : call[0]
                                  .Reshaped({in[0], block, block, depth, in[2], in[3]})
                                  .Transposed({0, 3, 4, 1, 5, 2});
  return Tensors{spread.Reshaped({in[0], depth, in[2] * block, in[3] * block})};
}

absl::StatusOr<Tensors> EvalSpaceToDepth(const OpCall& call) {
  const Shape& in = call[0].shape();
  const int64_t block = call.node.Int("blocksize");
  if (in.size() != 4 || in[2] % block != 0 || in[3] % block != 0) {
    return ModelFault("its blocks do not fit ", ToString(in));
  }
  return Tensors{call[0]
                     .Reshaped({in[0], in[1], in[2] / block, block, in[3] / block, block})
                     .Transposed({0, 3, 5, 1, 2, 4})
                     .Reshaped({in[0], in[1] * block * block, in[2] / block, in[3] / block})};
}

OpDef Mover(std::string op, EvalFn eval, bool reshapes = false) {
  return {.op = std::move(op),
          .eval = std::move(eval),
          .roles = {Role::kData, Role::kParameter},
          .flow = Flow::kSelects,
          .reshapes = reshapes};
}

OpDef Reshaper(std::string op, EvalFn eval) {
  return Mover(std::move(op), std::move(eval), /*reshapes=*/true);
}

}  // namespace

std::vector<OpDef> LayoutOps() {
  return {
      Reshaper("Identity", EvalIdentity),
      Reshaper("Reshape", EvalReshape),
      Reshaper("Flatten", EvalFlatten),
      Reshaper("Squeeze", EvalSqueeze),
      Reshaper("Unsqueeze", EvalUnsqueeze),
      {.op = "Dropout",
       .eval = EvalDropout,
       .roles = {Role::kData, Role::kParameter},
       .flow = Flow::kSelects,
       .extra_outputs_optional = true},
      Mover("Transpose", EvalTranspose),
      Mover("Expand", EvalExpand),
      Mover("Tile", EvalTile),
      Mover("DepthToSpace", EvalDepthToSpace),
      Mover("SpaceToDepth", EvalSpaceToDepth),
      {.op = "Concat", .eval = EvalConcat, .flow = Flow::kSelects},
  };
}

}  // namespace qconv
