#ifndef QCONV_DRIVER_REPORT_INTERNAL_DIAGNOSIS_JSON_H_
#define QCONV_DRIVER_REPORT_INTERNAL_DIAGNOSIS_JSON_H_

#include "converter/check/finding.h"
#include "converter/compare/comparison.h"
#include "converter/driver/report/internal/json.h"

namespace qconv {

// The parts of the reports of check and compare that their pages show too.
Json FindingsJson(const Findings& findings);
Json TensorErrorsJson(const Comparison& comparison);

}  // namespace qconv

#endif  // QCONV_DRIVER_REPORT_INTERNAL_DIAGNOSIS_JSON_H_
