#ifndef QCONV_EMIT_INTERFACE_CASTS_H_
#define QCONV_EMIT_INTERFACE_CASTS_H_

#include "converter/emit/qdq_form.h"
#include "converter/ir/graph.h"

namespace qconv {

// Gives the inputs and outputs of Model::narrow_interface their own types again, with a Cast
// between each and the float32 graph. Those that will be codes need none.
absl::StatusOr<Model> WithInterfaceCasts(Model model, Interface interface);

}  // namespace qconv

#endif  // QCONV_EMIT_INTERFACE_CASTS_H_
