#include "converter/ir/constant.h"

#include "converter/quant/rounding.h"

namespace qconv {

Constant::Constant(const Tensor& tensor)
    : Constant(Source{tensor.dtype(), tensor.shape(), [tensor] { return tensor; }}) {}

Constant Constant::Lazy(DType dtype, Shape shape, Recipe recipe, int cost) {
  return Constant(Source{dtype, std::move(shape), std::move(recipe), cost});
}

Constant Constant::Dequantized(const Constant& codes, const Encoding& encoding) {
  const auto dequantize = [encoding](const Tensor& in) { return Dequantize(in, encoding); };
  Source source = *codes.Map(DType::kFloat32, codes.shape(), dequantize).source_;
  source.codes = std::make_shared<Constant>(codes);
  source.grid = encoding;
  return Constant(std::move(source));
}

Constant Constant::Map(DType dtype, Shape shape,
                       std::function<Tensor(const Tensor&)> transform) const {
  auto recipe = [input = *this, transform = std::move(transform)]() -> absl::StatusOr<Tensor> {
    ABSL_ASSIGN_OR_RETURN(const Tensor tensor, input.Materialize());
    return transform(tensor);
  };
  return Lazy(dtype, std::move(shape), std::move(recipe), cost() + 1);
}

Constant Constant::Reshaped(const Shape& shape) const {
  return Map(dtype(), shape, [shape](const Tensor& in) { return in.Reshaped(shape); });
}

Constant Constant::Snapped(const Encoding& encoding) const {
  if (IsOn(encoding)) return *this;
  return Map(DType::kFloat32, shape(), [encoding](const Tensor& in) { return Snap(in, encoding); });
}

Constant Constant::Codes(const Encoding& encoding) const {
  if (IsOn(encoding)) return *source_->codes;
  return Map(encoding.type().storage(), shape(),
             [encoding](const Tensor& in) { return Quantize(in, encoding); });
}

}  // namespace qconv
