#ifndef QCONV_DRIVER_REPORT_INTERNAL_PROOF_REPORT_H_
#define QCONV_DRIVER_REPORT_INTERNAL_PROOF_REPORT_H_

#include <cstdint>
#include <string>

#include "converter/driver/report/internal/json.h"
#include "converter/driver/report/summary.h"

namespace qconv {

// What the summary and the report say of the proof, and of the cost on the device.

void AddProof(const Conversion& conversion, Summary& summary);
void AddCost(const Conversion& conversion, Summary& summary);

Json ProofJson(const Conversion& conversion);
Json CostJson(const Conversion& conversion);

// "1634 thousand cycles"
std::string CyclesText(int64_t cycles);

}  // namespace qconv

#endif  // QCONV_DRIVER_REPORT_INTERNAL_PROOF_REPORT_H_
