#include "converter/exec/control_flow.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/limits.h"
#include "converter/exec/interpreter.h"
#include "converter/ops/axes.h"

namespace qconv {
namespace {

// What running a body takes, beside its inputs.
struct Bodies {
  const OpRegistry& ops;
  Tensors captures;
  RunOptions options;
};

absl::Status TooManyTrips() {
  return Unsupported("it has not ended after ", kMostLoopTrips, " trips, which is the limit");
}

absl::StatusOr<int64_t> Scalar(const Tensor& tensor) {
  if (tensor.size() != 1) return ModelFault("a condition or a trip count must be one number");
  return tensor.ToInts()[0];
}

// Joins the results of all trips along a new first axis. With no trips, `declared` gives the shape.
absl::StatusOr<Tensor> Stack(const Tensors& tensors, const TensorType& declared) {
  if (tensors.empty() && (!declared.is_static() || BitsOf(declared.dtype) == 0)) {
    return Unsupported("a scan output of no trips and of unknown shape is not supported");
  }
  const Tensor first = tensors.empty() ? Tensor(declared.dtype, *declared.shape) : tensors[0];
  std::string bytes;
  for (const Tensor& tensor : tensors) {
    if (tensor.shape() != first.shape() || tensor.dtype() != first.dtype()) {
      return ModelFault("results of the shapes ", ToString(first.shape()), " and ",
                        ToString(tensor.shape()), " cannot be stacked");
    }
    bytes += tensor.bytes();
  }
  Shape shape = first.shape();
  shape.insert(shape.begin(), std::ssize(tensors));
  return Tensor::FromBytes(first.dtype(), shape, bytes);
}

absl::StatusOr<Tensors> RunIf(const OpCall& call, const Bodies& bodies) {
  ABSL_ASSIGN_OR_RETURN(const int64_t condition, Scalar(call[0]));
  const Body branch = call.node.Get<Body>(condition != 0 ? "then_branch" : "else_branch");
  return Interpreter(*branch, bodies.ops, call.pool, bodies.options).Run(bodies.captures);
}

absl::StatusOr<Tensors> RunLoop(const OpCall& call, const Bodies& bodies) {
  const auto& [ops, captures, options] = bodies;
  const size_t given = call.node.inputs().size();
  Tensors carried(call.inputs.begin() + std::min<size_t>(given, 2), call.inputs.begin() + given);
  if (carried.size() > call.node.outputs.size()) return ModelFault("it has too few outputs");
  ABSL_ASSIGN_OR_RETURN(const int64_t trips,
                        call.node.has_input(0) ? Scalar(call[0]) : kMostLoopTrips + 1);
  if (!call.node.has_input(1) && trips > *options.trips_left) return TooManyTrips();
  ABSL_ASSIGN_OR_RETURN(int64_t going, call.node.has_input(1) ? Scalar(call[1]) : 1);
  std::vector<Tensors> scans(call.node.outputs.size() - carried.size());
  const Body body = call.node.Get<Body>("body");
  Interpreter interpreter(*body, ops, call.pool, options);
  for (int64_t trip = 0; trip < trips && going != 0; ++trip) {
    if (--*options.trips_left < 0) return TooManyTrips();
    Tensors inputs = {Tensor::FromInts(DType::kInt64, {}, {trip}),
                      Tensor::FromInts(DType::kBool, {}, {1})};
    inputs.insert(inputs.end(), carried.begin(), carried.end());
    inputs.insert(inputs.end(), captures.begin(), captures.end());
    ABSL_ASSIGN_OR_RETURN(const Tensors results, interpreter.Run(inputs));
    if (call.node.has_input(1)) {
      ABSL_ASSIGN_OR_RETURN(going, Scalar(results[0]));
    }
    std::copy_n(results.begin() + 1, carried.size(), carried.begin());
    for (size_t i = 0; i < scans.size(); ++i) scans[i].push_back(results[1 + carried.size() + i]);
  }
  for (const Tensors& scan : scans) {
    const TensorType& declared = body->value(body->outputs()[1 + carried.size()]).type;
    ABSL_ASSIGN_OR_RETURN(carried.emplace_back(), Stack(scan, declared));
  }
  return carried;
}

int64_t NthOf(const Node& node, std::string_view attribute, size_t index) {
  const std::vector<int64_t> list = node.Ints(attribute);
  return index < list.size() ? list[index] : 0;
}

// The slices of one scanned input, in the order of the trips.
absl::StatusOr<Tensors> SlicesOf(const Node& node, size_t index, const Tensor& input) {
  ABSL_ASSIGN_OR_RETURN(const int axis,
                        NormalizeAxis(NthOf(node, "scan_input_axes", index), input.rank()));
  Shape shape = input.shape();
  shape.erase(shape.begin() + axis);
  Tensors slices;
  for (int64_t i = 0; i < input.shape()[axis]; ++i)
    slices.push_back(SelectAlong(input, axis, {i}).Reshaped(shape));
  if (NthOf(node, "scan_input_directions", index) != 0) std::ranges::reverse(slices);
  return slices;
}

absl::StatusOr<Tensor> JoinScan(const Node& node, size_t index, Tensors slices,
                                const TensorType& declared) {
  if (NthOf(node, "scan_output_directions", index) != 0) std::ranges::reverse(slices);
  ABSL_ASSIGN_OR_RETURN(const Tensor stacked, Stack(slices, declared));
  ABSL_ASSIGN_OR_RETURN(const int axis,
                        NormalizeAxis(NthOf(node, "scan_output_axes", index), stacked.rank()));
  std::vector<int64_t> permutation = Progression(1, std::ssize(stacked.shape()) - 1);
  permutation.insert(permutation.begin() + axis, 0);
  return stacked.Transposed(permutation);
}

absl::StatusOr<Tensors> RunScan(const OpCall& call, const Bodies& bodies) {
  const auto& [ops, captures, options] = bodies;
  const int64_t scanned = call.node.Int("num_scan_inputs");
  const int64_t states = std::ssize(call.node.inputs()) - scanned;
  if (scanned < 1 || states < 0 || states > std::ssize(call.node.outputs)) {
    return ModelFault("its num_scan_inputs does not fit its inputs and outputs");
  }
  std::vector<Tensors> feeds(scanned);
  for (int64_t i = 0; i < scanned; ++i) {
    ABSL_ASSIGN_OR_RETURN(feeds[i], SlicesOf(call.node, i, call[states + i]));
    if (feeds[i].size() != feeds[0].size())
      return ModelFault("its scanned inputs differ in length");
  }
  Tensors carried(call.inputs.begin(), call.inputs.begin() + states);
  std::vector<Tensors> scans(call.node.outputs.size() - states);
  const Body body = call.node.Get<Body>("body");
  Interpreter interpreter(*body, ops, call.pool, options);
  for (size_t trip = 0; trip < feeds[0].size(); ++trip) {
    Tensors inputs = carried;
    for (const Tensors& feed : feeds) inputs.push_back(feed[trip]);
    inputs.insert(inputs.end(), captures.begin(), captures.end());
    ABSL_ASSIGN_OR_RETURN(const Tensors results, interpreter.Run(inputs));
    std::copy_n(results.begin(), states, carried.begin());
    for (size_t i = 0; i < scans.size(); ++i) scans[i].push_back(results[states + i]);
  }
  for (size_t i = 0; i < scans.size(); ++i) {
    const TensorType& declared = body->value(body->outputs()[states + i]).type;
    ABSL_ASSIGN_OR_RETURN(carried.emplace_back(), JoinScan(call.node, i, scans[i], declared));
  }
  return carried;
}

}  // namespace

absl::StatusOr<Tensors> RunControlFlow(const OpCall& call, const OpRegistry& ops,
                                       int64_t* trips_left) {
  int64_t own_trips = kMostLoopTrips;
  const Bodies bodies = {ops,
                         {call.inputs.end() - call.node.capture_count, call.inputs.end()},
                         {.mode = Mode::kFloat,
                          .keep_weights = !call.node.Is("If"),
                          .trips_left = trips_left != nullptr ? trips_left : &own_trips}};
  if (call.node.Is("Scan")) return RunScan(call, bodies);
  return call.node.Is("If") ? RunIf(call, bodies) : RunLoop(call, bodies);
}

}  // namespace qconv
