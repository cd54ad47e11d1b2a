#include "converter/ops/linear_geometry.h"

#include <utility>

#include "converter/ops/window_attributes.h"

namespace qconv {

absl::StatusOr<Tensor> FiltersOf(const Node& node, const Tensor& weight) {
  const int64_t groups = node.Int("group");
  if (weight.rank() < 3 || weight.shape()[0] % groups != 0) {
    return ModelFault("a weight of ", ToString(weight.shape()), " does not make ", groups,
                      " groups");
  }
  if (!node.Is("ConvTranspose")) return weight;
  Shape shape = weight.shape();
  const int64_t channels = shape[0] / groups;
  const Tensor swapped =
      weight.Reshaped({groups, channels, shape[1], ElementCount(shape, 2, shape.size())})
          .Transposed({0, 2, 1, 3});
  shape[0] = groups * shape[1];
  shape[1] = channels;
  return swapped.Reshaped(shape);
}

absl::StatusOr<Convolution> ConvolutionOf(const Node& node, const Shape& input,
                                          const Shape& filters) {
  ABSL_ASSIGN_OR_RETURN(Window window, WindowOf(node, input, {filters.begin() + 2, filters.end()}));
  const int64_t groups = node.Int("group");
  if (input[1] != groups * filters[1]) {
    return ModelFault("its input has ", input[1], " channels, but its weight takes ",
                      groups * filters[1]);
  }
  Convolution convolution{std::move(window), input[0], groups, filters[1], filters[0] / groups};
  ABSL_RETURN_IF_ERROR(CheckShape(convolution.OutputShape()));
  return convolution;
}

absl::StatusOr<Products> ProductsOf(const Node& node, const Shape& a_shape, const Shape& b_shape) {
  const auto misfit = [&] {
    return ModelFault("it cannot multiply ", ToString(a_shape), " by ", ToString(b_shape));
  };
  if (a_shape.empty() || b_shape.empty()) return misfit();
  if (node.Is("Gemm") && (a_shape.size() != 2 || b_shape.size() != 2)) return misfit();
  Shape a = a_shape;
  Shape b = b_shape;
  if (a.size() == 1) a.insert(a.begin(), 1);
  if (b.size() == 1) b.push_back(1);
  if (node.Flag("transA")) std::swap(a[0], a[1]);
  if (node.Flag("transB")) std::swap(b[0], b[1]);
  if (a.back() != b[b.size() - 2]) return misfit();

  Products products{a[a.size() - 2], a.back(), b.back(), node.Flag("transA"), node.Flag("transB")};
  a.resize(a.size() - 2);
  b.resize(b.size() - 2);
  ABSL_ASSIGN_OR_RETURN(const Shape batch, Broadcast(a, b));
  products.output = batch;
  if (a_shape.size() > 1) products.output.push_back(products.rows);
  if (b_shape.size() > 1) products.output.push_back(products.columns);
  ABSL_RETURN_IF_ERROR(CheckShape(products.output));
  if (b.empty()) {  // one weight for the whole batch, so one tall product
    products.rows *= ElementCount(batch);
    products.a_indices = products.b_indices = {0};
    return products;
  }
  products.a_indices = StridedOffsets(batch, BroadcastStrides(a, batch));
  products.b_indices = StridedOffsets(batch, BroadcastStrides(b, batch));
  return products;
}

}  // namespace qconv
