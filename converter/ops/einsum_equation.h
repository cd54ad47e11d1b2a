#ifndef QCONV_OPS_EINSUM_EQUATION_H_
#define QCONV_OPS_EINSUM_EQUATION_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/tensor/shape.h"

namespace qconv {

// An Einsum's equation, with its ellipses and its implicit output written out. Each character of a
// term labels one axis.
struct EinsumEquation {
  std::vector<std::string> inputs;
  std::string output;
  std::map<char, int64_t> sizes;  // after broadcasting

  Shape ShapeOf(std::string_view term) const;
};

absl::StatusOr<EinsumEquation> ParseEinsum(std::string equation, const std::vector<Shape>& shapes);

}  // namespace qconv

#endif  // QCONV_OPS_EINSUM_EQUATION_H_
