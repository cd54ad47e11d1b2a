#ifndef QCONV_PROOF_WORK_H_
#define QCONV_PROOF_WORK_H_

#include "converter/ops/registry.h"

namespace qconv {

// What the simulator has to do, in multiply-adds or what takes as long. It is counted and not
// timed, so that a proof chooses the same on every machine.
using Work = double;

inline constexpr Work kWorkInASecond = 0.35e9;
inline constexpr Work kUsualBudget = 20e9;

// Whether it sums products with a weight, or with a tensor in a weight's place.
bool SumsProducts(const OpRegistry& ops, const Node& node);

Work WorkToCompile(const Graph& graph);
// Of one sample.
Work WorkToRun(const Graph& graph, const OpRegistry& ops);
// Of qconv's own passes.
Work WorkToRewrite(const Graph& graph);

struct Budget {
  Work limit = kUsualBudget;
  Work spent = 0;

  bool Allows(Work work) const { return spent + work <= limit; }
};

}  // namespace qconv

#endif  // QCONV_PROOF_WORK_H_
