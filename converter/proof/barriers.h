#ifndef QCONV_PROOF_BARRIERS_H_
#define QCONV_PROOF_BARRIERS_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "converter/proof/request.h"
#include "converter/verify/difference.h"
#include "converter/verify/trial.h"

namespace qconv {

// A barrier that a fact of the profile asked for.
struct Barrier {
  NodeId node;
  std::string tensor;  // that it stands behind
  std::string fact;
  std::optional<Clamp> guards;
};

// Producers first.
std::vector<Barrier> BarriersOf(const Variant& variant, const Profile& profile);

// The part, with the readers of these barriers reading past them.
Graph WithoutBarriers(const Graph& part, const TensorNames& tensors);

// Whether the sample goes well past each end of the guarded clamp that any input could pass.
// `trial` runs a part that holds the barrier's reader, and the op before the barrier.
bool ReachesClamp(const Trial& trial, const Barrier& barrier);

// Adds, for each output, what it loses on this sample if the outliers at these barriers go
// unclamped.
absl::Status MeasureUnclamped(const Trial& trial, const std::vector<Barrier>& barriers,
                              std::map<std::string, NoiseMeter>& losses);

}  // namespace qconv

#endif  // QCONV_PROOF_BARRIERS_H_
