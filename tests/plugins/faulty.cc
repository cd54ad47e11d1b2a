// A plugin with the fault that QCONV_FAULT names. Its pass expects the graph y = Neg(x).
#include <cstdlib>
#include <map>
#include <qconv/plugin.hpp>
#include <stdexcept>
#include <string>

namespace {

namespace qc = qconv::plugin;

std::string Fault() {
  const char* name = std::getenv("QCONV_FAULT");
  return name == nullptr ? "" : name;
}

void EditWrongly(qc::Graph& graph, const std::string& fault) {
  const qc::NodeId id = graph.Nodes().back();
  const qc::Node node = graph.node(id);
  if (!node.Is("Neg")) return;
  const qc::ValueId x = node.input(0);
  const qc::ValueId y = node.outputs[0];
  qc::Edit edit = graph.Begin(qc::Promise::kExact, "made a mistake");
  const auto replace = [&](const qc::Node& other) {
    edit.Remove(id);
    edit.Define(other);
  };
  const std::map<std::string, std::function<void()>> mistakes = {
      {"wrong-result", [&] { replace({"Abs", {x}, {y}}); }},
      {"fails-when-run",
       [&] {
         replace({"Gather", {x, edit.AddConstant("far", {16}, std::vector<int64_t>(16, 99))}, {y}});
       }},
      {"no-input", [&] { replace({"Requantize", {qc::ValueId::kNone}, {y}}); }},
      {"restless", [&] { replace(node); }},
      {"cycle", [&] { edit.Rewire({id, 0}, y); }},
      {"undefined", [&] { edit.Remove(id); }},
      {"unknown-op", [&] { replace({"Negate", {x}, {y}}); }},
      {"invalid-node", [&] { replace({"Add", {x}, {y}}); }},
      {"unknown-value", [&] { replace({"Neg", {qc::ValueId{99}}, {y}}); }},
      {"unlent", [&] { replace({"Neg", {x}, {y}, {{"a", qc::OtherAttribute{&id}}}}); }},
      {"short-constant", [&] { edit.AddConstant<float>("k", {3}, {1}); }},
      {"other-type", [&] { edit.Rewire({id, 0}, edit.AddConstant<int64_t>("k", {}, {1})); }},
      {"no-operand", [&] { edit.Rewire({id, 5}, x); }},
      {"bad-grid", [&] { edit.SetGrid(y, {8, false, {-1}, {0}}); }},
      {"overwrites-grid", [&] { edit.SetGrid(y, {8, false, {7}, {0}}); }},
      {"two-edits", [&] { graph.Begin(qc::Promise::kExact, "another"); }},
      {"stale", [&] { replace(node); }},
      {"not-constant", [&] { graph.Read<float>(x); }},
      {"throws", [] { throw std::runtime_error("out of ideas"); }},
  };
  mistakes.at(fault)();
  edit.Commit();
  if (fault == "stale") graph.node(id);
}

QconvStatus Run(void* /*state*/, const QconvHost* host, QconvContext* context) {
  const std::string fault = Fault();
  if (fault == "throws-past-c") throw 7;  // NOLINT(bugprone-std-exception-baseclass)
  if (fault == "returns") return 5;
  if (fault == "leaves-open") return host->begin_edit(context, 0, qconv_text("began"));
  if (fault == "no-edit") return host->commit(context);
  if (fault == "fails") return host->fail(context, qconv_text("no licence"));
  if (fault == "hides-failure") {
    host->list_nodes(context, nullptr);
    return QCONV_OK;
  }
  qc::Graph graph(host, context);
  EditWrongly(graph, fault);
  return QCONV_OK;
}

}  // namespace

QconvStatus qconv_plugin_v1(const QconvHost* host, QconvRegistrar* registrar) {
  const std::string fault = Fault();
  QconvPass pass{sizeof(QconvPass), sizeof(QconvHost), "faulty", "align", nullptr, nullptr, Run};
  if (fault == "load-throws") throw std::runtime_error("no settings");
  if (fault == "load-refuses") return host->refuse(registrar, qconv_text("no licence"));
  if (fault == "load-returns") return 9;
  if (fault == "load-nothing") return QCONV_OK;
  if (fault == "load-newer") pass.host_size += sizeof(void*);
  if (fault == "load-no-size") pass.struct_size = 0;
  if (fault == "load-stage") pass.stage = "later";
  if (fault == "load-name") pass.name = "fold-constants";
  if (fault == "load-no-run") pass.run = nullptr;
  return host->add_pass(registrar, &pass);
}
