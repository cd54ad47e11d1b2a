#ifndef QCONV_EMIT_QDQ_FORM_H_
#define QCONV_EMIT_QDQ_FORM_H_

#include "converter/ir/graph.h"

namespace qconv {

// The same model with its states spelled out: a Q after each quantized tensor, a DQ for each of its
// readers, and integer constants behind a DQ. Each tensor keeps its name, so that lifting the
// result gives this graph back. Copies no weights.
Model QdqForm(const Model& model);

}  // namespace qconv

#endif  // QCONV_EMIT_QDQ_FORM_H_
