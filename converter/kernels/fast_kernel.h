#ifndef QCONV_KERNELS_FAST_KERNEL_H_
#define QCONV_KERNELS_FAST_KERNEL_H_

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "converter/kernels/codes.h"
#include "converter/ops/op_def.h"

namespace qconv {

// One run of one node. Both lists go by operand. No data operand is empty.
struct FastCall {
  const Node& node;
  const std::vector<const Codes*>& data;  // null for any other operand
  const Tensors& parameters;              // absent for data, weights and biases
  Workspace& workspace;

  const Codes& operator[](size_t index) const { return *data[index]; }
};

using FastResult = absl::StatusOr<std::vector<Codes>>;

// Gives the codes of the node's plain integer kernel, to the last bit.
struct FastKernel {
  std::string_view name;
  std::function<FastResult(const FastCall&)> run;
};

// `Unsupported`, from here or from a run, leaves the node to its plain kernel.
absl::StatusOr<FastKernel> PrepareFastKernel(const KernelRequest& request);

}  // namespace qconv

#endif  // QCONV_KERNELS_FAST_KERNEL_H_
