#ifndef QCONV_OPS_QDQ_H_
#define QCONV_OPS_QDQ_H_

#include <string_view>

#include "converter/base/status.h"
#include "converter/ir/graph.h"
#include "converter/quant/encoding.h"

namespace qconv {

inline constexpr std::string_view kQuantize = "QuantizeLinear";
inline constexpr std::string_view kDequantize = "DequantizeLinear";

// An output leaves its name to its Q or its DQ, and the tensor before them gets this suffix.
inline constexpr std::string_view kBeforeQuantizeSuffix = "_float";

inline bool IsQdq(const Node& node) { return node.Is(kQuantize) || node.Is(kDequantize); }

// The grid of a Q or DQ node, from its scale and its zero point, which may be absent.
// `input` is the type of its first input.
absl::StatusOr<Encoding> GridOfQdq(const Node& node, const TensorType& input, const Tensor& scale,
                                   const Tensor& zero_point);

// The same, from the graph. `Unsupported` if the parameters are not float32 and integer constants.
absl::StatusOr<Encoding> GridOfQdq(const Graph& graph, const Node& node);

}  // namespace qconv

#endif  // QCONV_OPS_QDQ_H_
