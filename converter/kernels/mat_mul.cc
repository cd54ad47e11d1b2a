#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "converter/kernels/internal/gemm.h"
#include "converter/ops/linear_geometry.h"

namespace qconv {
namespace {

// Where each matrix of a batch starts.
std::vector<int64_t> MatrixStarts(const Codes& codes) {
  return StridedOffsets({codes.shape.begin(), codes.shape.end() - 2}, codes.strides);
}

class MatMulKernel {
 public:
  MatMulKernel(const KernelRequest& request, OutputStage stage)
      : transposes_a_(request.node.Flag("transA")),
        transposes_b_(request.node.Flag("transB")),
        stage_(std::move(stage)),
        factoring_(FactoringFor(request)),
        grid_(request) {}

  absl::Status PackConstant(const Codes& right) {
    constant_shape_ = right.shape;
    ThreadPool pool;
    Workspace own(pool);
    ABSL_ASSIGN_OR_RETURN(constant_, Pack(right, own));
    return absl::OkStatus();
  }

  FastResult operator()(const FastCall& call) const {
    const bool is_constant = call.data[1] == nullptr;
    const Shape& right_shape = is_constant ? constant_shape_ : call[1].shape;
    ABSL_ASSIGN_OR_RETURN(const Products sizes, ProductsOf(call.node, call[0].shape, right_shape));
    std::vector<PackedWeights> computed;
    if (!is_constant) {
      ABSL_ASSIGN_OR_RETURN(computed, Pack(call[1], call.workspace));
    }
    const std::vector<PackedWeights>& right = is_constant ? constant_ : computed;

    const Codes left = AsRows(call[0], call.workspace);
    const size_t rank = left.shape.size();
    RowLayout rows{MatrixStarts(left), left.shape[rank - 2], left.strides[rank - 2]};
    // With one matrix on the right, all those on the left make one tall one.
    const std::vector<int64_t> starts =
        right_shape.size() <= 2 ? std::vector<int64_t>{0} : std::exchange(rows.line_starts, {0});
    std::vector<Product> products;
    products.reserve(sizes.a_indices.size());
    for (int64_t i = 0; i < std::ssize(sizes.a_indices); ++i) {
      products.push_back(
          {starts[sizes.a_indices[i]], &right[sizes.b_indices[i]], i * sizes.rows * sizes.columns});
    }
    Codes out = Codes::Unfilled(sizes.output, StridesOf(sizes.output), grid_.wide, call.workspace);
    const Codes factors = AsFactors(left, factoring_.form, call.workspace);
    Gemm{factoring_, factors.data(), rows, grid_, out.data(), sizes.columns}.Run(products,
                                                                                 call.workspace);
    return One(std::move(out));
  }

 private:
  // With two axes at least, and the terms of each sum side by side.
  Codes AsRows(const Codes& given, Workspace& workspace) const {
    if (given.shape.size() == 1) return given.Reshaped({1, given.size()}, workspace);
    const Codes left = transposes_a_ ? given.Transposed({1, 0}) : given;
    return left.strides.back() == 1 ? left : left.WithStrides(StridesOf(left.shape), workspace);
  }

  absl::StatusOr<std::vector<PackedWeights>> Pack(Codes right, Workspace& workspace) const {
    if (right.shape.empty() || (transposes_b_ && right.shape.size() != 2)) return Declined();
    if (right.shape.size() == 1) right = right.Reshaped({right.size(), 1}, workspace);
    if (transposes_b_) right = right.Transposed({1, 0});
    const size_t rank = right.shape.size();
    if (right.shape[rank - 2] > kMostTerms) return Declined();
    std::vector<int64_t> rows = StridedOffsets({right.shape[rank - 2]}, {right.strides[rank - 2]});
    factoring_.FillLanes(rows);
    const std::vector<int64_t> starts = MatrixStarts(right);
    const auto view = [&](int64_t i) {
      return WeightView{right.data() + starts[i] * right.width(), rows, right.shape.back(),
                        right.strides.back()};
    };
    const int64_t bytes = PackedWeights::BytesFor(view(0), factoring_);
    const Buffer all = workspace.Take(bytes * starts.size());
    std::vector<PackedWeights> packed(starts.size());
    constexpr int64_t kMultiplyAddsACode = 256;
    workspace.pool().ForEach(std::ssize(starts), right.size() * kMultiplyAddsACode, [&](int64_t i) {
      packed[i] = PackedWeights(view(i), factoring_, stage_, Buffer(all, all.get() + i * bytes));
    });
    return packed;
  }

  bool transposes_a_;
  bool transposes_b_;
  OutputStage stage_;
  Factoring factoring_;
  OutputGrid grid_;
  Shape constant_shape_;
  std::vector<PackedWeights> constant_;
};

}  // namespace

absl::StatusOr<FastKernel> PrepareMatMul(const KernelRequest& request) {
  if (!request.node.Is("Gemm") && !request.node.Is("MatMul")) return Declined();
  ABSL_ASSIGN_OR_RETURN(OutputStage stage, OutputStage::For(request));
  ABSL_ASSIGN_OR_RETURN(const Tensor weight, WeightCodes(request));
  if (!HasModestBiases(stage) || (weight.has_value() && weight.size() == 0)) return Declined();
  MatMulKernel kernel(request, std::move(stage));
  if (!weight.has_value()) return FastKernel{"matmul of activations", std::move(kernel)};
  ABSL_RETURN_IF_ERROR(kernel.PackConstant(Codes::Of(weight, request.input_grid(1).type())));
  return FastKernel{"matmul", std::move(kernel)};
}

}  // namespace qconv
