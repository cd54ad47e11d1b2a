#ifndef QCONV_REWRITE_PASS_MANAGER_H_
#define QCONV_REWRITE_PASS_MANAGER_H_

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/base/status.h"
#include "converter/rewrite/rewriter.h"

namespace qconv {

// In the order in which they run. docs/architecture.md says why this order.
enum class Stage : uint8_t {
  kCanonicalise,
  kFold,
  kRepair,
  kAlign,
  kSplit,
  kCalibrate,
  kPropagate,
  kLegalise,  // takes turns with kPropagate
  kBiases,
  kAbsorbClamps,
  kFinish,
  kCheck,
};

// As users and plugins name them.
inline constexpr auto kStageNames = std::to_array<std::string_view>(
    {"canonicalise", "fold", "repair", "align", "split", "calibrate", "propagate", "legalise",
     "biases", "absorb-clamps", "finish", "check"});

inline std::string_view NameOf(Stage stage) { return kStageNames.at(static_cast<size_t>(stage)); }

struct Pass {
  std::string name;
  Stage stage;
  std::function<absl::Status(Rewriter&)> run;
  std::string about;
  // It pays only on a target where an op without grids is a fault, and is skipped for the others.
  bool integer_only = false;
  std::string plugin;  // its file, unless it is built in
  // It pays only on some models, and runs only where a proof has found that it does.
  bool is_speedup = false;
};

// Runs the passes of each stage in the order in which they were added, again and again until they
// make no more edits, and checks the graph's structure after each pass that edits it.
class PassManager {
 public:
  void Add(Pass pass);
  // In the order in which they run.
  const std::vector<Pass>& passes() const { return passes_; }
  PassManager Only(const std::vector<std::string_view>& names) const;

  // Stops early, with no error of its own, after a stage that reports an error which
  // cannot be allowed.
  absl::Status Run(Graph& graph, const OpRegistry& ops, const Profile& profile, Journal& journal,
                   PassOptions options = {}) const;

 private:
  static absl::Status RunOnce(const Pass& pass, Rewriter& rewriter);
  static absl::Status RunUntilQuiet(const std::vector<const Pass*>& passes, Rewriter& rewriter);

  std::vector<Pass> passes_;
};

}  // namespace qconv

#endif  // QCONV_REWRITE_PASS_MANAGER_H_
