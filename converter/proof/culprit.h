#ifndef QCONV_PROOF_CULPRIT_H_
#define QCONV_PROOF_CULPRIT_H_

#include <optional>

#include "converter/proof/examiner.h"

namespace qconv {

// The fewest ops that still show a fault.
struct Culprit {
  Graph part;
  Exam exam;
  Symptom harm;  // to the part in which it was found; an inexact op may ruin what follows it

  // The op to name: the last that does more than move numbers.
  NodeId MainOp(const OpRegistry& ops) const;
};

// Cuts a part that has failed `exam`, for as long as it fails in the same way and the budget lasts.
absl::StatusOr<Culprit> Shrink(Examiner& examiner, const Variant& variant, const Graph& part,
                               Exam exam);

// Judges the run of a part as it is written, with the help of a run in which each op is exposed.
// Absent if the part is right, or if nothing but the sum of its ops' roundings takes it off.
absl::StatusOr<std::optional<Culprit>> FindCulprit(Examiner& examiner, const Variant& variant,
                                                   const Graph& part, const Exam& exam);

}  // namespace qconv

#endif  // QCONV_PROOF_CULPRIT_H_
