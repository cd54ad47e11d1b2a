#ifndef QCONV_EMIT_INTERFACE_CASTS_H_
#define QCONV_EMIT_INTERFACE_CASTS_H_

#include <map>
#include <string>

#include "converter/emit/qdq_form.h"
#include "converter/ir/graph.h"

namespace qconv {

// Model::narrow_interface, without the inputs and outputs that will be codes.
std::map<std::string, DType> PortsToCast(const Model& model, Interface interface);

// Gives those their own types again, with a Cast between each and the float32 graph.
absl::StatusOr<Model> WithInterfaceCasts(Model model, Interface interface);

}  // namespace qconv

#endif  // QCONV_EMIT_INTERFACE_CASTS_H_
