#ifndef QCONV_ANALYSIS_CLAMPS_H_
#define QCONV_ANALYSIS_CLAMPS_H_

#include <optional>

#include "converter/analysis/ranges.h"
#include "converter/base/diagnostic.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"

namespace qconv {

// The numbers that a node returns unchanged, if it is a clamp with known bounds.
std::optional<Interval> PassedRange(const Graph& graph, const Node& node);

// Whether a clamp to `passed` does nothing to the numbers of `range`, but for float32's rounding.
bool LeavesAlone(Interval passed, Interval range);

// The tensor whose grid clamped these numbers. A target looks through the moves after it.
ValueId ClampedAt(const Graph& graph, const OpRegistry& ops, ValueId id);

// A QDQ model lets grids stand for its Relus, so without them it is not the float model. This puts
// a clamp back at each of the model's own grids, or with `at_any_grid` at each grid, that starts at
// zero and cuts numbers off there. It is a guess, and the result says so.
Diagnostics RestoreClamps(Graph& graph, const OpRegistry& ops, bool at_any_grid = false);

// Whether the reader's result depends on the clamp of this operand's grid.
bool ClampMatters(const Graph& graph, const OpRegistry& ops, RangeAnalysis& ranges, Use use);

}  // namespace qconv

#endif  // QCONV_ANALYSIS_CLAMPS_H_
