#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "converter/base/text.h"
#include "converter/exec/interpreter.h"
#include "converter/quant/grids.h"
#include "passes/builtin.h"
#include "passes/propagate/grid_solver.h"

namespace qconv {
namespace {

// The tensors whose grids nothing implies. What only selects from others will copy theirs.
absl::StatusOr<std::vector<ValueId>> TrueHoles(const Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const OpRegistry& ops = rewriter.ops();
  ABSL_ASSIGN_OR_RETURN(const std::vector<Fill> fills,
                        SolveGrids(graph, ops, rewriter.options().cautions));
  std::set<ValueId> implied;
  for (const Fill& fill : fills) implied.insert(fill.value);
  std::vector<ValueId> holes = graph.Values();
  std::erase_if(holes, [&](ValueId id) {
    const Value& value = graph.value(id);
    if (value.constant || value.type.dtype != DType::kFloat32 || !value.quant.unspecified() ||
        implied.contains(id))
      return true;
    const Node* producer = graph.ProducerOf(id);
    if (producer == nullptr) return value.uses.empty();
    return ops.FlowOf(*producer) == Flow::kSelects &&
           ops.FloatOperands(graph, value.producer, Role::kData).size() == 1 &&
           !graph.value(producer->input(0)).constant &&
           ops.FloatOperands(graph, value.producer, Role::kLevel).empty();
  });
  return holes;
}

// For each activation, the width of the nearest one that has a grid; the wider among equals.
std::map<ValueId, int> NearestWidths(const Graph& graph) {
  std::map<ValueId, int> widths;
  std::deque<ValueId> pending;
  for (const ValueId id : graph.Values()) {
    const Encoding* grid = graph.value(id).encoding();
    if (grid == nullptr || graph.value(id).constant || grid->type().bits > 16) continue;
    widths[id] = grid->type().bits;
    pending.push_back(id);
  }
  std::ranges::stable_sort(pending, std::greater<>(), [&](ValueId id) { return widths[id]; });
  for (; !pending.empty(); pending.pop_front()) {
    const Value& value = graph.value(pending.front());
    std::vector<ValueId> neighbours;
    if (const Node* producer = graph.ProducerOf(pending.front())) neighbours = producer->operands;
    for (const Use use : value.uses)
      std::ranges::copy(graph.node(use.node).outputs, std::back_inserter(neighbours));
    for (const ValueId id : neighbours) {
      if (id != ValueId::kNone && widths.emplace(id, widths[pending.front()]).second)
        pending.push_back(id);
    }
  }
  return widths;
}

// A tensor behind an op that cannot be run keeps an empty range, and stays a hole.
absl::StatusOr<std::map<std::string, Interval>> Measure(const Rewriter& rewriter,
                                                        const std::vector<ValueId>& holes) {
  const Graph& graph = rewriter.graph();
  std::map<std::string, Interval> seen;
  for (const ValueId id : holes) seen[graph.value(id).name] = Interval::Empty();
  const RunHooks hooks{
      .observe = [&](const Value& value, const Tensor& numbers) -> std::optional<Tensor> {
        if (const auto found = seen.find(value.name); found != seen.end())
          found->second = found->second.Hull(ChannelRanges(numbers, {})[0]);
        return std::nullopt;
      },
      .recover = [](NodeId, const absl::Status&) { return Tensors(); }};
  ThreadPool pool(rewriter.options().threads);
  Interpreter interpreter(graph, rewriter.ops(), pool, {.mode = Mode::kSimulated});
  for (const Tensors& sample : rewriter.options().calibration)
    ABSL_RETURN_IF_ERROR(interpreter.Run(sample, hooks).status());
  return seen;
}

}  // namespace

absl::Status CalibrateHoles(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const std::vector<Tensors>& samples = rewriter.options().calibration;
  if (samples.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<ValueId> holes, TrueHoles(rewriter));
  if (holes.empty()) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const auto seen, Measure(rewriter, holes));
  const std::map<ValueId, int> widths = NearestWidths(graph);

  for (const ValueId id : holes) {
    const Value& value = graph.value(id);
    const Interval range = seen.at(value.name);
    int bits = value.quant.unspecified()->bits;
    if (bits == 0) bits = widths.contains(id) ? widths.at(id) : 16;
    if (!range.bounded() || bits > 16) continue;
    ABSL_ASSIGN_OR_RETURN(const Encoding grid, CoveringGrid(range, {.bits = bits}));
    const std::string detail = absl::StrFormat("%.6g to %.6g on %s", range.lo, range.hi,
                                               Counted(std::ssize(samples), "sample"));
    rewriter.Report(
        {Code::kApproximation, value.name,
         absl::StrCat("it had no encoding, and got ", bits, " bits over its measured range, ",
                      detail),
         "numbers beyond that range will be clipped; calibrate with samples like the real ones"});
    Edit edit =
        rewriter.Begin(EditClass::kRegrid, "calibrated a tensor whose encoding nothing implies");
    edit.Regrid(id, grid, Origin::kCalibrated, detail);
    ABSL_RETURN_IF_ERROR(rewriter.Commit(std::move(edit)));
  }
  return absl::OkStatus();
}

}  // namespace qconv
