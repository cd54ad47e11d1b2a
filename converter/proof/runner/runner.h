#ifndef QCONV_PROOF_RUNNER_RUNNER_H_
#define QCONV_PROOF_RUNNER_RUNNER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/ops/op_def.h"
#include "converter/proof/runner/child_process.h"
#include "converter/target/profile.h"

namespace qconv {

// Where a compiler put a model's ops.
struct Placement {
  using Counts = std::map<std::string, int>;  // by op

  int partitions = 0;
  Counts cpu_ops;
  Counts float_ops;

  bool is_all_integer() const { return partitions == 1 && cpu_ops.empty() && float_ops.empty(); }
  bool operator==(const Placement&) const = default;
};

// A program that compiles and runs models for a chip, by the protocol of docs/runners.md.
// If it crashes or hangs, that is its answer, and it is started anew for the next request. A bad
// status means that it breaks the protocol, or that the files for it cannot be written.
class Runner {
 public:
  struct Description {
    std::string name;
    std::string frontend;    // whose spelling it reads
    std::vector<int> modes;  // of the compiler, the usual one first
    bool estimates = false;
    double patience_seconds = 0;
  };

  struct Job {
    const Model& model;  // with its Q and DQ nodes
    const Chip& chip;
    double seconds;                    // that the simulator should take
    bool takes_modes_in_turn = false;  // one for each sample
  };

  struct Answer {
    std::string failure;  // empty if there is none
    bool has_hung = false;
    Placement placement;
    std::vector<Tensors> outputs;  // by sample
  };

  static absl::StatusOr<Runner> Start(std::string command);

  const Description& description() const { return description_; }

  // With no samples, the model is only compiled. Unsupported if the runner declines to try.
  absl::StatusOr<Answer> Run(const Job& job, const std::vector<Tensors>& samples);
  // Absent if the runner gives none.
  absl::StatusOr<std::optional<int64_t>> EstimateCycles(const Job& job);

 private:
  struct Exchange;

  absl::Status Launch();
  void Ask(Exchange& exchange, double seconds);
  absl::StatusOr<Exchange> Prepare(std::string_view task, const Job& job);

  std::string command_;
  Description description_;
  std::unique_ptr<ChildProcess> process_;
};

}  // namespace qconv

#endif  // QCONV_PROOF_RUNNER_RUNNER_H_
