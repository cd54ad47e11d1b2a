#ifndef QCONV_FORMATS_ONNX_GRAPH_IMPORTER_H_
#define QCONV_FORMATS_ONNX_GRAPH_IMPORTER_H_

#include <cstdint>
#include <map>
#include <string>

#include "converter/base/status.h"
#include "converter/formats/onnx/external_data.h"
#include "converter/formats/onnx/onnx_fwd.h"
#include "converter/ir/graph.h"

namespace qconv {

// Sizes for graph inputs, by name.
using InputShapes = std::map<std::string, Shape>;

// Builds the IR of a main graph and its bodies: nodes in order and in their newest form, with
// their types inferred.
absl::StatusOr<Graph> ImportGraph(const onnx::GraphProto& proto, int64_t opset,
                                  const InputShapes& input_shapes, ExternalData& external);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_GRAPH_IMPORTER_H_
