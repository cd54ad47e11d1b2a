#ifndef QCONV_BIND_NARROW_FLOATS_H_
#define QCONV_BIND_NARROW_FLOATS_H_

#include <string_view>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/ir/graph.h"

namespace qconv {

// A grid stands on float32, since 16-bit floats hold neither its scale nor its numbers. So if a
// Q or a DQ works on such a float, or one of `quantized` is one, the whole graph becomes float32.
// The model remembers the types of its inputs and outputs.
absl::Status WidenNarrowFloats(const std::vector<std::string_view>& quantized, Model& model,
                               Diagnostics& diagnostics);

}  // namespace qconv

#endif  // QCONV_BIND_NARROW_FLOATS_H_
