#ifndef QCONV_VERIFY_FILE_CHECK_H_
#define QCONV_VERIFY_FILE_CHECK_H_

#include <cstddef>
#include <string>

#include "converter/verify/difference.h"
#include "converter/verify/lockstep.h"
#include "converter/verify/verification.h"

namespace qconv {

// Check 1: the written file, read back and run in integers, against the final graph's simulation.
class FileCheck {
 public:
  // `written` has had its Q/DQ nodes lifted.
  FileCheck(const Graph& final, const Graph& written, Verification& result)
      : final_(final), written_(written), result_(result) {}

  // The interface, the tensors and their grids. Returns whether the two can take the same inputs.
  bool CompareStructure();

  // These three take one sample.
  absl::Status Begin(Lockstep& runs);
  void Visit(ValueId id);
  void End();

  // The written file's own run, which is fed nothing.
  LazyRun& unguided() const { return *unguided_; }

  void Finish();

 private:
  absl::StatusOr<Tensors> RunInDoubles(const Node& node) const;
  double StepsFromExact(ValueId id, const Tensor& own, double step) const;
  void Fail(const std::string& tensor, std::string cause);

  const Graph& final_;
  const Graph& written_;
  Verification& result_;

  // Of the sample at hand.
  const Trial* trial_ = nullptr;
  LazyRun* simulated_ = nullptr;
  LazyRun* guided_ = nullptr;
  LazyRun* unguided_ = nullptr;
  std::vector<std::pair<ValueId, LayerResult>> layers_;
};

}  // namespace qconv

#endif  // QCONV_VERIFY_FILE_CHECK_H_
