#ifndef QCONV_CASES_EXPECTATIONS_H_
#define QCONV_CASES_EXPECTATIONS_H_

#include "converter/base/status.h"
#include "converter/base/yaml.h"
#include "converter/cases/workbench.h"

namespace qconv {

// Holds a bench, after its passes, to the keys of a case that begin with `expect`.
absl::Status CheckExpectations(const Yaml& yaml, const Workbench& bench);

}  // namespace qconv

#endif  // QCONV_CASES_EXPECTATIONS_H_
