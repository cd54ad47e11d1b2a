#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/einsum_equation.h"

namespace qconv {
namespace {

// How far each label's step moves in a tensor. A label that a term repeats walks its diagonal.
Shape StridesByLabel(const std::string& labels, const std::string& term, const Shape& shape) {
  const Shape own = StridesOf(shape);
  Shape strides(labels.size());
  for (size_t axis = 0; axis < term.size(); ++axis) {
    if (shape[axis] != 1) strides[labels.find(term[axis])] += own[axis];
  }
  return strides;
}

absl::StatusOr<Tensors> EvalEinsum(const OpCall& call) {
  std::vector<Shape> shapes;
  for (const Tensor& input : call.inputs) shapes.push_back(input.shape());
  ABSL_ASSIGN_OR_RETURN(const EinsumEquation equation,
                        ParseEinsum(call.node.Text("equation"), shapes));
  std::string summed;
  for (const auto& [label, size] : equation.sizes) {
    if (!absl::StrContains(equation.output, label)) summed += label;
  }
  const Shape shape = equation.ShapeOf(equation.output);
  const Shape depth = equation.ShapeOf(summed);
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  ABSL_RETURN_IF_ERROR(CheckShape(depth));

  struct Factor {
    std::vector<double> numbers;
    std::vector<int64_t> starts;   // for each result
    std::vector<int64_t> offsets;  // for each term of its sum
  };
  std::vector<Factor> factors;
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Shape strides = StridesByLabel(equation.output + summed, equation.inputs[i], shapes[i]);
    const auto middle = strides.begin() + std::ssize(shape);
    factors.push_back({call[i].ToDoubles(), StridedOffsets(shape, {strides.begin(), middle}),
                       StridedOffsets(depth, {middle, strides.end()})});
  }
  std::vector<double> results(ElementCount(shape));
  for (size_t at = 0; at < results.size(); ++at) {
    for (size_t term = 0; term < factors[0].offsets.size(); ++term) {
      double product = 1;
      for (const Factor& factor : factors)
        product *= factor.numbers[factor.starts[at] + factor.offsets[term]];
      results[at] += product;
    }
  }
  return Tensors{Tensor::FromDoubles(call[0].dtype(), shape, results)};
}

}  // namespace

std::vector<OpDef> EinsumOps() { return {{"Einsum", EvalEinsum}}; }

}  // namespace qconv
