#ifndef QCONV_FORMATS_ONNX_ONNX_READER_H_
#define QCONV_FORMATS_ONNX_ONNX_READER_H_

#include <string>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/base/status.h"
#include "converter/formats/onnx/external_data.h"
#include "converter/formats/onnx/graph_importer.h"
#include "converter/ir/graph.h"

namespace qconv {

struct LoadedModel {
  Model model;
  std::vector<std::string> data_files;  // the external data that it reads
  Diagnostics diagnostics;
};

// Maps the file and copies no large weight. Local functions are inlined.
absl::StatusOr<LoadedModel> ReadOnnx(const std::string& path, const InputShapes& input_shapes = {},
                                     const DataDrafts& drafts = {});

// Reads a graph in ONNX's text syntax.
absl::StatusOr<Model> ParseOnnxGraph(const std::string& text, int opset);

}  // namespace qconv

#endif  // QCONV_FORMATS_ONNX_ONNX_READER_H_
