#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

bool NeedsSplit(const Profile& profile, const Node& node) {
  if (node.Is("Sum") || node.Is("Mean"))
    return node.inputs().size() > 1 && profile.Find(&Fact::integer, node.op) == nullptr;
  const Fact* limit =
      node.Is("Min") || node.Is("Max") ? profile.Find(&Fact::max_inputs, node.op) : nullptr;
  return limit != nullptr && node.inputs().size() > 2 &&
         static_cast<double>(node.inputs().size()) > *limit->max_inputs;
}

}  // namespace

// The vendor's converter would split these too, and guess the ranges of the partial results. Here
// they get sound ones when grids are propagated.
absl::Status SplitVariadicOps(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    const Node& node = graph.node(id);
    if (!NeedsSplit(rewriter.profile(), node)) return absl::OkStatus();
    const Value& result = graph.value(node.output());
    const bool adds = node.Is("Sum") || node.Is("Mean");
    Edit edit = rewriter.Begin(adds ? EditClass::kUnround : EditClass::kExact,
                               absl::StrCat("split a ", node.op, " into ops of two inputs"));
    edit.Remove(id);
    const std::string op = adds ? "Add" : node.op;
    Node last{op, {node.input(0), node.input(1)}};
    const auto chain = [&](const std::string& next_op, ValueId operand) {
      last = {next_op, {edit.Add(last, result.name + "_partial", QuantState::None()), operand}};
    };
    for (const ValueId operand : node.inputs().subspan(2)) chain(op, operand);
    if (node.Is("Mean") && result.is_float()) {
      const double share = 1 / static_cast<double>(node.inputs().size());
      chain("Mul", edit.AddParameter(result.name + "_share",
                                     Tensor::FromDoubles(result.type.dtype, {}, {share})));
    } else if (node.Is("Mean")) {
      rewriter.Decline(id, "parameters-misfit", "the type of its result is unknown");
      return absl::OkStatus();
    }
    last.outputs = node.outputs;
    last.name = node.name;
    edit.Define(std::move(last));
    return rewriter.Commit(std::move(edit));
  });
}

}  // namespace qconv
