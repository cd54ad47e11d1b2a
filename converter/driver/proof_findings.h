#ifndef QCONV_DRIVER_PROOF_FINDINGS_H_
#define QCONV_DRIVER_PROOF_FINDINGS_H_

#include "converter/driver/commands/convert.h"

namespace qconv {

// Adds what the proof has found against the model, and takes back the doubts that it has settled.
void AddProofFindings(const Proof& proof, Conversion& conversion);

}  // namespace qconv

#endif  // QCONV_DRIVER_PROOF_FINDINGS_H_
