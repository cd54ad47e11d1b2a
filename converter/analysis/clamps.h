#ifndef QCONV_ANALYSIS_CLAMPS_H_
#define QCONV_ANALYSIS_CLAMPS_H_

#include <optional>

#include "converter/analysis/ranges.h"
#include "converter/ir/graph.h"
#include "converter/ops/registry.h"

namespace qconv {

// Max(a, a), or the Max of a and the lowest number of its grid. It changes no number, and keeps a
// target from fusing the ops around it.
bool IsBarrier(const Graph& graph, const Node& node);

// The numbers that a node returns unchanged, if it is a clamp with known bounds.
std::optional<Interval> PassedRange(const Graph& graph, const Node& node);

// The bounds of a Clip that stands for a Requantize between two tensors. `to` must have a grid.
Interval BoundsBetween(const Value& from, const Value& to);

// Whether a clamp to `passed` does nothing to the numbers of `range`, but for float32's rounding.
bool LeavesAlone(Interval passed, Interval range);

// The tensor whose grid clamped these numbers. A target looks through the moves after it.
ValueId ClampedAt(const Graph& graph, const OpRegistry& ops, ValueId id);

// Whether the tensor holds codes of its producer's first input, picked or clamped, on the same
// grid.
bool IsHandedOn(const Graph& graph, const OpRegistry& ops, ValueId id);

// Whether the reader's result depends on the clamp of `clamped`, whose codes are its operand's.
bool ClampMatters(const Graph& graph, const OpRegistry& ops, RangeAnalysis& ranges, Use use,
                  ValueId clamped);

}  // namespace qconv

#endif  // QCONV_ANALYSIS_CLAMPS_H_
