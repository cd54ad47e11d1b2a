#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/analysis/ranges.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/common_edits.h"

namespace qconv {
namespace {

// The value, and every tensor after it that has its grid only because it holds the same numbers.
std::vector<ValueId> TiedTo(const Rewriter& rewriter, ValueId root) {
  const Graph& graph = rewriter.graph();
  std::vector<ValueId> tied = {root};
  for (size_t next = 0; next < tied.size(); ++next) {
    for (const Use use : graph.value(tied[next]).uses) {
      const Node& reader = graph.node(use.node);
      const bool must_share = rewriter.profile().Find(&Fact::same_grid, reader.op) != nullptr;
      const bool only_selects = rewriter.ops().FlowOf(reader) == Flow::kSelects &&
                                rewriter.ops().FloatOperands(graph, use.node, Role::kLevel).empty();
      if (use.operand != 0 || (!must_share && !only_selects) ||
          rewriter.ops().FloatOperands(graph, use.node, Role::kData).size() != 1) {
        continue;
      }
      std::ranges::copy_if(reader.outputs, std::back_inserter(tied), [&](ValueId id) {
        return id != ValueId::kNone && ShareGrid(graph.value(id), graph.value(root));
      });
    }
  }
  return tied;
}

Violations FindOtherGrid(const Site& site) {
  const Encoding* grid = site.node.domain.empty() ? site.OutputGrid() : nullptr;
  const Fact* fact = grid != nullptr ? site.profile.FixedGrid(site.node.op, grid->type()) : nullptr;
  if (fact == nullptr || grid->SameGrid(*fact->output_grid)) return {};
  return {Against(*fact, Effect::kWrong)};
}

absl::Status FixOutputGrid(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Graph& graph = site.graph;
  const Node& node = site.node;
  const Fact* fact = violation.fact;
  const OpDef* def = site.ops.Find(node);
  const Encoding* grid = site.OutputGrid();
  if (def == nullptr) return absl::OkStatus();
  const Encoding* input = graph.value(node.input(0)).encoding();
  const std::array input_range = {input ? input->range() : Interval{}};
  const Interval reachable = def->range ? def->range(node, input_range) : Interval{};
  const bool clips =
      !grid->per_tensor() || !grid->range().Widened(grid->scale()).Contains(reachable);
  Edit edit = rewriter.Begin(EditClass::kRegrid,
                             absl::StrCat("put ", node.op, " on the encoding that the target fixes",
                                          clips ? ", and kept its entry's clipping after it" : ""));
  edit.Cite(*fact);
  if (clips) {
    RequantizeAfter(edit, graph, node.output(), "_fixed",
                    QuantState::On(*fact->output_grid, Origin::kTarget, fact->id));
  } else {
    for (const ValueId tied : TiedTo(rewriter, node.output())) {
      edit.Regrid(tied, *fact->output_grid, Origin::kTarget, fact->id);
    }
  }
  return rewriter.Commit(std::move(edit));
}

}  // namespace

// The target would replace these grids in silence, and the next bias would then be on a wrong
// scale.
Legalisation FixedGrids() {
  return {{{"fixed-grids", FindOtherGrid}},
          Remedy{"fix-output-grids",
                 "Puts 16-bit Sigmoid and Tanh on their fixed grids",
                 {"fixed-grids"},
                 {},
                 FixOutputGrid}};
}

}  // namespace qconv
