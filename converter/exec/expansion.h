#ifndef QCONV_EXEC_EXPANSION_H_
#define QCONV_EXEC_EXPANSION_H_

#include "converter/ops/registry.h"

namespace qconv {

// Runs one node, whose op ONNX defines as a function, as that function's graph in float.
EvalFn ByExpansion(const OpRegistry& ops);

}  // namespace qconv

#endif  // QCONV_EXEC_EXPANSION_H_
