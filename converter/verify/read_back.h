#ifndef QCONV_VERIFY_READ_BACK_H_
#define QCONV_VERIFY_READ_BACK_H_

#include <string>

#include "converter/formats/onnx/external_data.h"
#include "converter/ops/registry.h"

namespace qconv {

// Where the written files can be read, before they have their names.
struct Drafts {
  std::string model;
  std::string encodings;  // if the model is in the overrides form
  DataDrafts data;
};

// The written model as any reader would find it, with its grids on its values, and with real
// numbers in float32 wherever the interface of `final` has them.
absl::StatusOr<Graph> ReadBack(const Drafts& drafts, const Graph& final, const OpRegistry& ops);

}  // namespace qconv

#endif  // QCONV_VERIFY_READ_BACK_H_
