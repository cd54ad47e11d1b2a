#ifndef QCONV_TARGET_TUNING_H_
#define QCONV_TARGET_TUNING_H_

#include <functional>
#include <map>
#include <set>
#include <string>

namespace qconv {

using TensorNames = std::set<std::string, std::less<>>;

// What a proof has chosen for one model on one chip, beyond what the profile says of all models.
// Tensors are given by name, which every try at a conversion has in common.
struct Tuning {
  std::map<std::string, TensorNames> remedies;  // by a remedy's id: the outputs of the ops it mends
  TensorNames needless_barriers;                // the tensors that need none behind them
  std::set<std::string> speedups;  // passes that run only if named here, and waived facts

  bool operator==(const Tuning&) const = default;
};

}  // namespace qconv

#endif  // QCONV_TARGET_TUNING_H_
