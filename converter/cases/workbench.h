#ifndef QCONV_CASES_WORKBENCH_H_
#define QCONV_CASES_WORKBENCH_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/yaml.h"
#include "converter/rewrite/ledger.h"
#include "converter/rewrite/pass_manager.h"
#include "converter/verify/verification.h"

namespace qconv {

// A graph with its encodings, and all that it takes to rewrite, write and verify it.
class Workbench {
 public:
  // `graph` is in ONNX's text syntax. `encodings` is a YAML map from tensor names to what
  // ParseState reads. Q/DQ nodes are lifted.
  static absl::StatusOr<std::unique_ptr<Workbench>> Load(const std::string& graph,
                                                         const Yaml* encodings, int opset = 21);
  static absl::StatusOr<std::unique_ptr<Workbench>> Load(const std::string& graph,
                                                         const std::string& encodings);

  absl::Status RunPasses(const PassManager& passes) {
    return passes.Run(graph(), ops, profile, journal, options);
  }

  // Writes `written`, and verifies that file as the outcome of this bench's rewrites.
  absl::StatusOr<Verification> VerifyAs(const Model& written) const;

  Graph& graph() { return model.graph; }
  ValueId operator[](std::string_view name) const { return model.graph.Find(name); }
  Rewriter rewriter() { return Rewriter(model.graph, ops, profile, journal); }

  OpRegistry ops = BuiltinOps();
  Profile profile;
  PassOptions options;
  Graph input;
  Model model;
  std::vector<InputEntry> entries;
  Journal journal;
};

// The bytes of the model as an ONNX file.
absl::StatusOr<std::string> Serialize(const Model& model);

}  // namespace qconv

#endif  // QCONV_CASES_WORKBENCH_H_
