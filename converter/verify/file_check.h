#ifndef QCONV_VERIFY_FILE_CHECK_H_
#define QCONV_VERIFY_FILE_CHECK_H_

#include <cstddef>
#include <string>

#include "converter/verify/difference.h"
#include "converter/verify/trial.h"

namespace qconv {

// Check 1: the written file, read back and run in integers, against the final graph's simulation.
class FileCheck {
 public:
  // `written` has had its Q/DQ nodes lifted.
  FileCheck(const Graph& final, const Graph& written, Verification& result)
      : final_(final), written_(written), result_(result) {}

  // The interface, the tensors and their grids. Returns whether the two can take the same inputs.
  bool CompareStructure();

  // Returns the written file's own, unguided run.
  absl::StatusOr<Outcome> Run(const Trial& trial);

  void Finish();

 private:
  struct Runs {
    const Outcome& simulated;
    const Outcome& guided;
    const Outcome& unguided;
  };

  void CompareOutput(const Trial& trial, const Runs& runs, NodeId id, size_t index);
  void Fail(const std::string& tensor, std::string cause);

  const Graph& final_;
  const Graph& written_;
  Verification& result_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_FILE_CHECK_H_
