#ifndef QCONV_EMIT_OVERRIDES_FORM_H_
#define QCONV_EMIT_OVERRIDES_FORM_H_

#include "converter/ir/graph.h"

namespace qconv {

// The same model for a converter that takes its encodings from a file: float throughout, with each
// constant on its grid, and each change of grid on a Clip. The states stay on the values.
Model OverridesForm(Model model);

}  // namespace qconv

#endif  // QCONV_EMIT_OVERRIDES_FORM_H_
