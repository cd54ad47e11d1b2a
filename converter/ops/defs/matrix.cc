#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "converter/kernels/float_gemm.h"
#include "converter/kernels/integer_gemm.h"
#include "converter/ops/accumulator.h"
#include "converter/ops/defs/families.h"
#include "converter/ops/elementwise.h"

namespace qconv {
namespace {

// A Gemm or a MatMul as a batch of plain matrix products.
struct Products {
  int64_t rows;
  int64_t depth;
  int64_t columns;
  bool transpose_a;
  bool transpose_b;
  std::vector<int64_t> a_indices;  // which matrix of each operand each product takes
  std::vector<int64_t> b_indices;
  Shape output;

  template <typename T>
  Matrix<T> A(const Tensor& a, size_t product) const {
    return Slice<T>(a, a_indices[product], rows, depth, transpose_a);
  }

  template <typename T>
  Matrix<T> B(const Tensor& b, size_t product) const {
    return Slice<T>(b, b_indices[product], depth, columns, transpose_b);
  }

  template <typename T>
  static Matrix<T> Slice(const Tensor& tensor, int64_t index, int64_t height, int64_t width,
                         bool transposed) {
    const T* start = tensor.elements<T>().data() + index * height * width;
    return transposed ? Matrix<T>{start, width, height}.Transposed()
                      : Matrix<T>{start, height, width};
  }
};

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

absl::StatusOr<Tensors> EvalProduct(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const Products products,
                        ProductsOf(call.node, call[0].shape(), call[1].shape()));
  const bool fits_float = IsFloat(call[0].dtype()) && call[0].dtype() != DType::kFloat64;
  const Tensor a = call[0].Cast(fits_float ? DType::kFloat32 : DType::kFloat64);
  const Tensor b = call[1].Cast(a.dtype());
  std::vector<double> result;
  for (size_t i = 0; i < products.a_indices.size(); ++i) {
    const std::vector<double> part =
        fits_float ? FloatGemm(products.A<float>(a, i), products.B<float>(b, i), call.pool)
                   : ReferenceGemm<double>(products.A<double>(a, i), products.B<double>(b, i));
    result.insert(result.end(), part.begin(), part.end());
  }
  if (call.node.Is("Gemm")) {
    ABSL_ASSIGN_OR_RETURN(
        const Tensor bias,
        StretchTo(call.has(2) ? call[2] : Tensor::FloatScalar(0), products.output));
    const std::vector<double> addends = bias.ToDoubles();
    const double alpha = call.node.Float("alpha");
    const double beta = call.node.Float("beta");
    for (size_t i = 0; i < result.size(); ++i) result[i] = alpha * result[i] + beta * addends[i];
  }
  return Tensors{Tensor::FromDoubles(call[0].dtype(), products.output, result)};
}

absl::StatusOr<IntegerKernel> PrepareProduct(const KernelRequest& request) {
  const Node& node = request.node;
  if (node.Is("Gemm") &&
      (node.Float("alpha") != 1 || (node.has_input(2) && node.Float("beta") != 1))) {
    return Unsupported("its alpha or beta is not 1");
  }
  // A constant matrix is packed now. Any other right operand is packed in each run.
  const Value& right = request.input(1);
  Tensor weight;
  std::optional<PackedWeights> packed;
  int64_t channels = 1;
  if (right.constant) {
    ABSL_ASSIGN_OR_RETURN(weight, CentredWeights(request));
    const Shape& shape = weight.shape();
    if (shape.size() >= 2) channels = shape[request.def.channel_axis(node, right.type.rank())];
    if (shape.size() == 2) {
      packed.emplace(Products::Slice<int64_t>(weight, 0, shape[node.Flag("transB") ? 1 : 0],
                                              channels, node.Flag("transB")));
      weight = {};
    }
  }
  ABSL_ASSIGN_OR_RETURN(OutputStage finish, OutputStage::For(request, channels));

  return [packed = std::move(packed), finish = std::move(finish), weight, channels,
          b_shape = right.type.shape, a_grid = *request.input(0).encoding(),
          b_grid = *right.encoding()](const OpCall& call) -> absl::StatusOr<Tensors> {
    const Tensor b = call.has(1) ? Centred(call[1], b_grid) : weight;
    ABSL_ASSIGN_OR_RETURN(const Products products,
                          ProductsOf(call.node, call[0].shape(), packed ? *b_shape : b.shape()));
    const UnsignedCodes a(call[0], a_grid);
    std::vector<int64_t> result;
    for (size_t i = 0; i < products.a_indices.size(); ++i) {
      const Matrix<uint16_t> left = products.A<uint16_t>(a.codes, i);
      const std::vector<int64_t> sums =
          packed ? IntegerGemm(left, a.zero_point, *packed, call.pool)
                 : IntegerGemm(left, a.zero_point, PackedWeights(products.B<int64_t>(b, i)),
                               call.pool);
      for (int64_t at = 0; at < std::ssize(sums); ++at) {
        result.push_back(finish(at % channels, sums[at]));
      }
    }
    return Tensors{Tensor::FromInts(finish.storage(), products.output, result)};
  };
}

OpDef ProductOp(std::string op) {
  return {
      .op = std::move(op),
      .eval = EvalProduct,
      .roles = {Role::kData, Role::kWeight, Role::kBias},
      .channel_axis = [](const Node& node, int rank) { return node.Flag("transB") ? 0 : rank - 1; },
      .prepare = PrepareProduct};
}

}  // namespace

std::vector<OpDef> MatrixOps() { return {ProductOp("Gemm"), ProductOp("MatMul")}; }

}  // namespace qconv
