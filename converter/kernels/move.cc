#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "converter/kernels/internal/kernels.h"
#include "converter/kernels/internal/rescaler.h"
#include "converter/ops/axes.h"
#include "converter/tensor/strided.h"

namespace qconv {
namespace {

// Ops that only select and arrange codes. Most of them run their own definition on the codes.

Tensor RowMajorTensor(const Codes& codes, Workspace& workspace) {
  return codes.ToTensor(CodeType::Of(Codes::StorageOf(codes.wide)), workspace);
}

Codes CodesOf(const Tensor& tensor) { return Codes::Of(tensor, CodeType::Of(tensor.dtype())); }

FastResult Transpose(const FastCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> permutation,
                        PermutationOf(call.node, call[0].shape.size()));
  return One(call[0].Transposed(permutation));
}

FastResult Reshape(const OpDef& def, const FastCall& call) {
  Tensors inputs = call.parameters;
  inputs[0] = Tensor(Codes::StorageOf(call[0].wide), call[0].shape,
                     call[0].buffer);  // only its shape is read
  ABSL_ASSIGN_OR_RETURN(const Tensors results,
                        def.eval({call.node, inputs, call.workspace.pool()}));
  return One(call[0].Reshaped(results[0].shape(), call.workspace));
}

FastResult Select(const OpDef& def, const FastCall& call) {
  Tensors inputs = call.parameters;
  for (size_t i = 0; i < call.data.size(); ++i) {
    if (call.data[i] != nullptr) inputs[i] = RowMajorTensor(call[i], call.workspace);
  }
  ABSL_ASSIGN_OR_RETURN(const Tensors results,
                        def.eval({call.node, inputs, call.workspace.pool()}));
  std::vector<Codes> codes(results.size());
  std::ranges::transform(results, codes.begin(), CodesOf);
  return codes;
}

// In the layout of its largest part.
FastResult Concat(const FastCall& call) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(call.node.Int("axis"), call[0].shape.size()));
  Shape shape = call[0].shape;
  shape[axis] = 0;
  for (const Codes* part : call.data) {
    if (!AppendAlong(axis, part->shape, shape)) return Declined();
  }
  const Codes& largest = *std::ranges::max(call.data, {}, &Codes::size);
  Codes out =
      Codes::Unfilled(shape, StridesInOrder(shape, largest.order()), largest.wide, call.workspace);
  char* to = out.data();
  for (const Codes* part : call.data) {
    CopyStrided(part->shape, out.width(), part->data(), part->strides, to, out.strides);
    to += part->shape[axis] * out.strides[axis] * out.width();
  }
  return One(std::move(out));
}

using Mover = std::function<FastResult(const FastCall&)>;

Mover MoverFor(const Node& node, const OpDef& def) {
  if (node.Is(kRequantize)) return [](const FastCall& call) { return One(call[0]); };
  if (node.Is("Transpose")) return Transpose;
  if (node.Is("Concat")) return Concat;
  return [def = &def](const FastCall& call) {
    return def->reshapes ? Reshape(*def, call) : Select(*def, call);
  };
}

// With one input, only what is selected needs rescaling.
Mover MoveThenRescale(const KernelRequest& request, Mover move) {
  std::vector<Rescaler> rescalers;
  rescalers.reserve(request.node.outputs.size());
  for (const ValueId id : request.node.outputs) {
    rescalers.emplace_back(request.input_grid(), *request.graph.value(id).encoding(), request.ties);
  }
  return [rescalers, move = std::move(move)](const FastCall& call) -> FastResult {
    ABSL_ASSIGN_OR_RETURN(std::vector<Codes> results, move(call));
    results.resize(rescalers.size());
    for (size_t i = 0; i < results.size(); ++i)
      results[i] = rescalers[i](results[i], call.workspace);
    return results;
  };
}

Mover RescaleThenMove(const KernelRequest& request, Mover move) {
  std::vector<std::optional<Rescaler>> rescalers(request.node.operands.size());
  for (size_t i = 0; i < rescalers.size(); ++i) {
    if (request.def.RoleOf(i) != Role::kData) continue;
    rescalers[i].emplace(request.input_grid(i), request.output_grid(), request.ties);
  }
  return [rescalers, move = std::move(move), def = &request.def,
          grid = OutputGrid(request)](const FastCall& call) {
    std::vector<Codes> rescaled(call.data.size());
    std::vector<const Codes*> data(call.data.size());
    for (size_t i = 0; i < data.size(); ++i) {
      if (rescalers[i]) data[i] = &(rescaled[i] = (*rescalers[i])(call[i], call.workspace));
    }
    Tensors parameters = call.parameters;
    if (call.node.Is("Pad")) {  // real zero is not code zero
      parameters.resize(std::max<size_t>(parameters.size(), 3));
      if (!parameters[2].has_value() || parameters[2].size() == 0)
        parameters[2] = Tensor::FloatScalar(0);
    }
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (def->RoleOf(i) != Role::kLevel || !parameters[i].has_value()) continue;
      parameters[i] =
          grid.requantize(parameters[i], 1 / grid.scale).Cast(Codes::StorageOf(grid.wide));
    }
    return move({call.node, data, parameters, call.workspace});
  };
}

}  // namespace

absl::StatusOr<FastKernel> PrepareMove(const KernelRequest& request) {
  const Node& node = request.node;
  const OpDef& def = request.def;
  // These may give a number that is none of their input's.
  const bool invents = def.unary || node.Is("Trilu") || node.Is("MaxPool");
  if (def.FlowOf(node) != Flow::kSelects || invents) return Declined();
  const bool has_one_input = def.RoleOf(0) == Role::kData && def.RoleOf(1) != Role::kData &&
                             std::ranges::count(def.roles, Role::kLevel) == 0;
  return FastKernel{
      "move", (has_one_input ? MoveThenRescale : RescaleThenMove)(request, MoverFor(node, def))};
}

}  // namespace qconv
