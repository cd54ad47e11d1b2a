#include <utility>

#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

absl::Status Flatten(Rewriter& rewriter, const Fact& fact, ValueId input, NodeId product) {
  const Graph& graph = rewriter.graph();
  const Node& mul = graph.node(product);
  const Value& x = graph.value(input);
  const Value& gate = graph.value(mul.input(mul.input(0) == input ? 1 : 0));
  const Value& y = graph.value(mul.output());
  if (!x.type.is_static() || gate.encoding() == nullptr || y.encoding() == nullptr) {
    rewriter.Decline(product, "parameters-misfit",
                     "its sizes are not all known, or a tensor of it has no grid");
    return absl::OkStatus();
  }
  Edit edit = rewriter.Begin(EditClass::kExact,
                             "ran a SiLU on three axes, where the target computes it correctly");
  edit.Cite(fact);
  edit.Remove(product);
  if (gate.has_one_reader()) edit.Remove(gate.producer);
  const ValueId rows = edit.AddParameter(x.name + "_rows", Tensor::IntList({0, 0, -1}));
  const ValueId flat = edit.Add({"Reshape", {input, rows}}, x.name + "_flat", CopiedFrom(x));
  const ValueId flat_gate = edit.Add({"Sigmoid", {flat}}, gate.name + "_flat", gate.quant);
  const ValueId flat_y = edit.Add({.op = "Mul", .operands = {flat, flat_gate}, .name = mul.name},
                                  y.name + "_flat", CopiedFrom(y));
  edit.Define({"Reshape",
               {flat_y, edit.AddParameter(y.name + "_shape", Tensor::IntList(*x.type.shape))},
               mul.outputs});
  return rewriter.Commit(std::move(edit));
}

}  // namespace

absl::Status FlattenSilus(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    const Fact* fact = rewriter.profile().Against(ShiftBeforeSilu, graph, graph.node(id));
    if (fact == nullptr) return absl::OkStatus();
    const ValueId shifted = graph.node(id).output();
    return Flatten(rewriter, *fact, shifted, SiluOf(graph, shifted));
  });
}

}  // namespace qconv
