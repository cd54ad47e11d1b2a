#ifndef QCONV_VERIFY_REWRITE_CHECK_H_
#define QCONV_VERIFY_REWRITE_CHECK_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "converter/rewrite/ledger.h"
#include "converter/verify/difference.h"
#include "converter/verify/lockstep.h"
#include "converter/verify/regions.h"
#include "converter/verify/verification.h"

namespace qconv {

// Check 2: the final graph against the input, region by region, within the class of its edits.
//
// An exact region must be identical. In any other, the roundings that the journal lists as gone
// are switched off in the input, and the grids that qconv added only clamp. What is left of both
// must then agree to a step, however coarse the grids are.
//
// A given grid that now lies inside a region only clamps too, in both graphs. A near tie there
// could go either way, no anchor would set it right, and the ops after it could make many steps of
// one.
class RewriteCheck {
 public:
  RewriteCheck(const Graph& input, const Graph& final, const Journal& journal,
               const std::vector<InputEntry>& entries, Verification& result);

  // Each constant that qconv put on a grid must be within the bound that its edit states.
  absl::Status CheckConstants();

  // These three take one sample. `simulated` is the input's own simulation of it.
  absl::Status Begin(Lockstep& runs, LazyRun& simulated);
  void Visit(ValueId id);
  void End();

  void Finish();

  const Regions& regions() const { return regions_; }
  // The final graph with all its roundings, fed the input's anchors, and a way to feed another run
  // so.
  LazyRun& actual() const { return *actual_runs_.after; }
  RunHooks::Observer FedFrom(LazyRun* reference) const;

 private:
  // A run of the input and one of the final graph, which was fed the input's anchors.
  struct Pair {
    LazyRun* before = nullptr;
    LazyRun* after = nullptr;
  };

  struct Finding {
    ValueId id;
    double actual_steps;
    double promised_steps = 0;
    std::optional<NoiseMeter> cost;
  };

  std::optional<Tensor> FeedFor(const Value& value, const Tensor& reference) const;
  void FindInnerRoundings(const std::vector<InputEntry>& entries);
  Treatment PromisedTreatment(const Value& value, ValueId id) const;
  absl::StatusOr<LazyRun*> AddInputUnrounded(Lockstep& runs) const;
  void MarkUnchecked(const LazyRun& run);
  void FailNewFault();
  void Record(const Finding& finding);

  const Graph& input_;
  const Graph& final_;
  const Journal& journal_;
  Verification& result_;
  Regions regions_;
  Graph promised_;
  std::map<ValueId, Treatment> unrounded_;  // in the input
  std::set<EntryId> inner_entries_;
  absl::flat_hash_set<std::string> unjudged_;
  ByTensor<NoiseMeter> cost_;
  bool has_new_fault_ = false;

  // Of the sample at hand.
  Pair actual_runs_;
  Pair promised_runs_;  // absent if every region is exact
  std::vector<Finding> findings_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_REWRITE_CHECK_H_
