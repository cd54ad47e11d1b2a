// The built-in pass fold-gemm-factors, through the C++ wrapper.
#include <cmath>
#include <qconv/plugin.hpp>

namespace {

namespace qc = qconv::plugin;

bool CanScale(const qc::Graph& graph, qc::ValueId id) {
  const qc::Value value = graph.value(id);
  return value.is_constant && value.type.element == QCONV_FLOAT32 &&
         graph.grid(id).value_or(qc::Grid()).block_size == 0;
}

// A negative factor mirrors the codes.
qc::Grid ScaledGrid(qc::Grid grid, float factor) {
  const int64_t ends = grid.is_signed ? -1 : (int64_t{1} << grid.bits) - 1;
  for (float& scale : grid.scales) scale *= factor == 0 ? 1 : std::abs(factor);
  for (int64_t& zero : grid.zero_points) zero = factor < 0 ? ends - zero : zero;
  return grid;
}

qc::ValueId Scaled(const qc::Graph& graph, qc::Edit& edit, qc::ValueId id, float factor,
                   bool keeps_grid) {
  const qc::Value value = graph.value(id);
  std::vector<float> numbers = graph.Read<float>(id);
  for (float& number : numbers) number *= factor;
  std::optional<qc::Grid> grid;
  if (keeps_grid && graph.grid(id)) grid = ScaledGrid(*graph.grid(id), factor);
  return edit.AddConstant(value.name, *value.type.shape, numbers, grid, id);
}

void Run(qc::Graph& graph) {
  for (const qc::NodeId id : graph.Nodes()) {
    qc::Node gemm = graph.node(id);
    if (!gemm.Is("Gemm")) continue;
    const float alpha = gemm.Get<float>("alpha");
    const float beta = gemm.input(2) == qc::ValueId::kNone ? 1 : gemm.Get<float>("beta");
    if (alpha == 1 && beta == 1) continue;
    if ((alpha != 1 && !CanScale(graph, gemm.input(1))) ||
        (beta != 1 && !CanScale(graph, gemm.input(2)))) {
      graph.Decline(id, "parameters-misfit", "a factor scales no plain constant");
      continue;
    }
    qc::Edit edit = graph.Begin(qc::Promise::kUnround, "folded a Gemm's factors");
    edit.Remove(id);
    if (alpha != 1) gemm.inputs[1] = Scaled(graph, edit, gemm.input(1), alpha, true);
    if (beta != 1) gemm.inputs[2] = Scaled(graph, edit, gemm.input(2), beta, false);
    gemm.attributes["alpha"] = gemm.attributes["beta"] = 1.0F;
    edit.Define(gemm);
    edit.Commit();
  }
}

}  // namespace

QCONV_PLUGIN(registrar) { registrar.AddPass("fold-gemm-factors-twin", "align", "", Run); }
