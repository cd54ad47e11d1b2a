#ifndef QCONV_PROOF_STIMULI_H_
#define QCONV_PROOF_STIMULI_H_

#include <span>
#include <vector>

#include "converter/verify/trial.h"

namespace qconv {

// One set of inputs, for a graph or a part of it.
struct Stimulus {
  Tensors inputs;
  bool is_loud = false;  // made to reach the clamps, and so unlike real data
};

// The samples of a proof. A part gets the tensors that qconv's executor computes at its border.
class Stimuli {
 public:
  Stimuli(const Graph& whole, std::vector<Stimulus> samples, const OpRegistry& ops,
          ThreadPool& pool, Ties ties);

  // Runs the graph once for all of its parts that will be fed.
  absl::Status Prepare(const Graph& whole, std::span<const Graph> parts);

  // Leaves out a sample on which the part's inputs cannot be computed.
  absl::StatusOr<std::vector<Stimulus>> Feed(const Graph& whole, const Graph& part);

 private:
  struct Sample {
    Trace tensors;
    bool is_loud;

    // Absent if it has not been computed, or not with this type.
    const Tensor* Find(const Value& value) const;
    bool Feeds(const Graph& part) const;
  };

  std::vector<Sample> samples_;
  const OpRegistry& ops_;
  ThreadPool& pool_;
  Ties ties_;
};

}  // namespace qconv

#endif  // QCONV_PROOF_STIMULI_H_
