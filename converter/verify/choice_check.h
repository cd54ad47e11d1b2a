#ifndef QCONV_VERIFY_CHOICE_CHECK_H_
#define QCONV_VERIFY_CHOICE_CHECK_H_

#include <map>
#include <set>
#include <string>

#include "converter/verify/difference.h"
#include "converter/verify/lockstep.h"
#include "converter/verify/rewrite_check.h"
#include "converter/verify/verification.h"

namespace qconv {

// Measures what qconv's own choices cost: the grids that it added where it could have used more
// bits, and the clamps that went with the grids which a rule dropped. It judges nothing. The
// conversion reads the result, and tries again with other choices.
class ChoiceCheck {
 public:
  ChoiceCheck(const Graph& input, const Graph& final, const Journal& journal,
              const RewriteCheck& rewrites, Verification& result);

  // Whether the journal holds a choice of either kind.
  static bool HasWork(const Journal& journal);

  // These three take one sample. `Observe` must be shown each tensor of the input's simulation,
  // before it is rounded.
  absl::Status Begin(Lockstep& runs, LazyRun& simulated);
  void Observe(const Value& value, const Tensor& unrounded);
  void Visit(ValueId id);

  void Finish(const OpRegistry& ops);

 private:
  struct Cost {
    NoiseMeter meter;
    double steps = 0;  // the largest error
  };

  Treatment WithoutChoices(const Value& value, ValueId id) const;
  std::vector<std::string> ClampsDroppedBy(const EditRecord& edit, const OpRegistry& ops) const;

  const Graph& input_;
  const Graph& final_;
  const Journal& journal_;
  const RewriteCheck& rewrites_;
  Verification& result_;
  std::set<ValueId> chosen_;
  std::map<std::string, NoiseMeter> clipping_;  // of each tensor whose grid a rule dropped
  std::map<ValueId, Cost> costs_;               // of the chosen grids, at each anchor
  LazyRun* unchosen_ = nullptr;  // the sample at hand, without the chosen grids' rounding
};

}  // namespace qconv

#endif  // QCONV_VERIFY_CHOICE_CHECK_H_
