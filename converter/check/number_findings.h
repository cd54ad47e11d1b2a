#ifndef QCONV_CHECK_NUMBER_FINDINGS_H_
#define QCONV_CHECK_NUMBER_FINDINGS_H_

#include "absl/status/statusor.h"
#include "converter/check/finding.h"
#include "converter/check/importer_view.h"

namespace qconv {

// What goes wrong in ops that do run in integers: biases on a wrong scale or beyond int32, grids
// that the target replaces, clamps that it forgets, and Concats that leave a branch few codes.
absl::StatusOr<Findings> FindNumberFaults(const ImporterView& view, const OpRegistry& ops,
                                          const Profile& profile);

}  // namespace qconv

#endif  // QCONV_CHECK_NUMBER_FINDINGS_H_
