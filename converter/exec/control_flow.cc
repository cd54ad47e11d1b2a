#include "converter/exec/control_flow.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "converter/exec/interpreter.h"
#include "converter/exec/samples.h"

namespace qconv {
namespace {

constexpr int64_t kMostTrips = 100'000;

absl::StatusOr<int64_t> Scalar(const Tensor& tensor) {
  if (tensor.size() != 1) return ModelFault("a condition or a trip count must be one number");
  return tensor.ToInts()[0];
}

absl::StatusOr<Tensors> RunIf(const OpCall& call, const OpRegistry& ops, const Tensors& captures) {
  ABSL_ASSIGN_OR_RETURN(const int64_t condition, Scalar(call[0]));
  const Body branch = call.node.Get<Body>(condition != 0 ? "then_branch" : "else_branch");
  return Interpreter(*branch, ops, call.pool, {.mode = Mode::kFloat}).Run(captures);
}

absl::StatusOr<Tensors> RunLoop(const OpCall& call, const OpRegistry& ops,
                                const Tensors& captures) {
  const size_t given = call.node.inputs().size();
  Tensors carried(call.inputs.begin() + std::min<size_t>(given, 2), call.inputs.begin() + given);
  if (carried.size() > call.node.outputs.size()) return ModelFault("it has too few outputs");
  ABSL_ASSIGN_OR_RETURN(const int64_t trips,
                        call.node.has_input(0) ? Scalar(call[0]) : kMostTrips + 1);
  ABSL_ASSIGN_OR_RETURN(int64_t going, call.node.has_input(1) ? Scalar(call[1]) : 1);
  std::vector<Tensors> scans(call.node.outputs.size() - carried.size());
  const Body body = call.node.Get<Body>("body");
  Interpreter interpreter(*body, ops, call.pool, {.mode = Mode::kFloat, .keep_weights = true});
  for (int64_t trip = 0; trip < trips && going != 0; ++trip) {
    if (trip == kMostTrips) return Unsupported("it has not ended after ", kMostTrips, " trips");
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
    if (scan.empty()) return Unsupported("the shape of a scan output of no trips is unknown");
    ABSL_ASSIGN_OR_RETURN(carried.emplace_back(), Stack(scan));
  }
  return carried;
}

}  // namespace

absl::StatusOr<Tensors> RunControlFlow(const OpCall& call, const OpRegistry& ops) {
  const Tensors captures(call.inputs.end() - call.node.capture_count, call.inputs.end());
  return call.node.Is("If") ? RunIf(call, ops, captures) : RunLoop(call, ops, captures);
}

}  // namespace qconv
