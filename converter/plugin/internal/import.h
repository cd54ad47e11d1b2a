#ifndef QCONV_PLUGIN_INTERNAL_IMPORT_H_
#define QCONV_PLUGIN_INTERNAL_IMPORT_H_

#include "converter/plugin/internal/context.h"

namespace qconv {

// Checked copies of what a plugin hands over.
absl::StatusOr<TensorType> ImportType(const QconvType& type);
absl::StatusOr<Tensor> ImportTensor(const QconvType& type, const void* numbers,
                                    uint64_t byte_count);
absl::StatusOr<Encoding> ImportGrid(const QconvGrid& grid);
absl::StatusOr<Node> ImportNode(const QconvNode& node, const QconvContext& context);

}  // namespace qconv

#endif  // QCONV_PLUGIN_INTERNAL_IMPORT_H_
