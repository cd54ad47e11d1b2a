#ifndef QCONV_DRIVER_REPORT_H_
#define QCONV_DRIVER_REPORT_H_

#include <string>

#include "converter/driver/convert.h"

namespace qconv {

// The whole conversion as JSON, in the form of schemas/report.schema.json.
std::string ReportJson(const Conversion& conversion);

}  // namespace qconv

#endif  // QCONV_DRIVER_REPORT_H_
