// Sound passes for the entries of the table that the others leave out.
#include <qconv/plugin.hpp>

namespace {

namespace qc = qconv::plugin;

// Every attribute goes to the plugin and back.
void CopyNodes(qc::Graph& graph) {
  for (const qc::NodeId id : graph.Nodes()) {
    qc::Node node = graph.node(id);
    if (node.name == "copied") continue;
    node.name = "copied";
    qc::Edit edit = graph.Begin(qc::Promise::kExact, "copied a node for " + graph.target());
    edit.Remove(id);
    edit.Define(node);
    edit.Commit();
  }
}

// Softsign(x) is x / (|x| + 1).
void SpellOutSoftsign(qc::Graph& graph) {
  for (const qc::NodeId id : graph.Nodes()) {
    const qc::Node node = graph.node(id);
    if (!node.Is("Softsign") || graph.IsIntegerOp("Softsign") || !graph.IsIntegerOp("Div"))
      continue;
    graph.Begin(qc::Promise::kExact, "changed its mind").Remove(id);

    qc::Edit edit = graph.Begin(qc::Promise::kUnround, "spelled out a Softsign");
    const qc::ValueId size = edit.Declare("size", graph.value(node.input(0)).type);
    edit.Define({"Abs", {node.input(0)}, {size}});
    const qc::ValueId one = edit.AddConstant<float>("one", {}, {1});
    edit.Remove(id);
    edit.Define({"Div", {node.input(0), edit.Add({"Add", {size, one}}, "divisor")}, node.outputs});
    edit.Commit();
  }
}

void GridSigmoids(qc::Graph& graph) {
  for (const qc::ValueId id : graph.Values()) {
    const qc::NodeId producer = graph.Has(id) ? graph.value(id).producer : qc::NodeId::kNone;
    if (producer == qc::NodeId::kNone || !graph.node(producer).Is("Sigmoid")) continue;
    if (graph.grid(id) || graph.value(id).stays_float) continue;
    qc::Edit edit = graph.Begin(qc::Promise::kRegrid, "gave a Sigmoid a grid");
    edit.SetGrid(id, {8, false, {1.0F / 255}, {0}});
    edit.Commit();
  }
}

}  // namespace

QCONV_PLUGIN(registrar) {
  registrar.AddPass("copy-nodes", "canonicalise", "", CopyNodes);
  registrar.AddPass("spell-out-softsign", "repair", "", SpellOutSoftsign);
  registrar.AddPass("grid-sigmoids", "split", "", GridSigmoids);
}
