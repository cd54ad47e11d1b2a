#ifndef QCONV_EXEC_SAMPLES_H_
#define QCONV_EXEC_SAMPLES_H_

#include <string>
#include <vector>

#include "converter/base/status.h"
#include "converter/ir/graph.h"
#include "converter/ops/op_def.h"

namespace qconv {

// The inputs of one or more runs.
struct Samples {
  std::vector<Tensors> runs;         // each in the order of the graph's inputs
  bool stacked = false;              // the arrays had an extra first axis of samples
  std::vector<std::string> ignored;  // arrays that are not inputs
};

// Matches arrays to the graph's inputs by name, with or without an extra first axis.
absl::StatusOr<Samples> SplitSamples(const Graph& graph, const NamedTensors& arrays);

// Joins tensors of one shape along a new first axis.
absl::StatusOr<Tensor> Stack(const Tensors& tensors);

}  // namespace qconv

#endif  // QCONV_EXEC_SAMPLES_H_
