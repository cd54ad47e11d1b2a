#include "converter/ir/constant.h"

#include "converter/quant/rounding.h"

namespace qconv {

Constant::Constant(const Tensor& tensor)
    : Constant(Source{tensor.dtype(), tensor.shape(), [tensor](ThreadPool*) { return tensor; }}) {}

Constant Constant::Lazy(DType dtype, Shape shape, Recipe recipe, int cost) {
  return Constant(Source{dtype, std::move(shape), std::move(recipe), cost});
}

Constant Constant::Dequantized(const Constant& codes, const Encoding& encoding) {
  Source source = *codes.Rounded(DType::kFloat32, Dequantize, encoding).source_;
  source.codes = std::make_shared<Constant>(codes);
  source.grid = encoding;
  return Constant(std::move(source));
}

Constant Constant::Map(DType dtype, Shape shape,
                       std::function<Tensor(const Tensor&)> transform) const {
  auto recipe = [input = *this,
                 transform = std::move(transform)](ThreadPool* pool) -> absl::StatusOr<Tensor> {
    ABSL_ASSIGN_OR_RETURN(const Tensor tensor, input.Materialize(pool));
    return transform(tensor);
  };
  return Lazy(dtype, std::move(shape), std::move(recipe), cost() + 1);
}

Constant Constant::Rounded(DType dtype, Rounder round, const Encoding& encoding) const {
  auto recipe = [input = *this, round, encoding](ThreadPool* pool) -> absl::StatusOr<Tensor> {
    ABSL_ASSIGN_OR_RETURN(const Tensor tensor, input.Materialize(pool));
    return round(tensor, encoding, pool);
  };
  return Lazy(dtype, shape(), std::move(recipe), cost() + 1);
}

Constant Constant::Cast(DType dtype) const {
  return Map(dtype, shape(), [dtype](const Tensor& in) { return in.Cast(dtype); });
}

Constant Constant::Reshaped(const Shape& shape) const {
  return Map(dtype(), shape, [shape](const Tensor& in) { return in.Reshaped(shape); });
}

Constant Constant::Snapped(const Encoding& encoding) const {
  if (IsOn(encoding)) return *this;
  return Rounded(DType::kFloat32, Snap, encoding);
}

Constant Constant::Codes(const Encoding& encoding) const {
  if (IsOn(encoding)) return *source_->codes;
  return Rounded(encoding.type().storage(), Quantize, encoding);
}

}  // namespace qconv
