#include "converter/quant/rounding.h"

#include <span>

#include "converter/quant/stretches.h"

namespace qconv {
namespace {

// `Real` is the type of the arithmetic.
template <typename Real>
int64_t CodeOf(float real, const Encoding& encoding, int64_t channel) {
  const int64_t lowest = encoding.type().min();
  const auto top = static_cast<Real>(encoding.type().max() - lowest);
  const auto zero = static_cast<Real>(encoding.zero_point(channel) - lowest);
  const Real steps = real / static_cast<Real>(encoding.scale(channel));
  const Real position =
      (encoding.rounding() == Rounding::kHalfUp ? steps : std::rint(steps)) + zero;
  const Real inside = position >= 0 ? std::min(position, top) : 0;
  const auto below = static_cast<int64_t>(inside);
  const bool up = inside - static_cast<Real>(below) >= Real{0.5};
  return lowest + below + static_cast<int64_t>(up);
}

float RealOf(int64_t code, const Encoding& encoding, int64_t channel) {
  return static_cast<float>(code - encoding.zero_point(channel)) * encoding.scale(channel);
}

// A float32 tensor of change(number, channel).
template <typename Function>
Tensor Changed(const Tensor& reals, const Encoding& encoding, Function change) {
  const Tensor floats = reals.Cast(DType::kFloat32);
  Tensor changed = Tensor::Unfilled(DType::kFloat32, reals.shape());
  const std::span<const float> in = floats.elements<float>();
  const std::span<float> out = changed.mutable_elements<float>();
  ForEachElement(reals.shape(), encoding.granularity(),
                 [&](int64_t i, int64_t channel) { out[i] = change(in[i], channel); });
  return changed;
}

Tensor Shifted(const Tensor& reals, const Encoding& encoding, float steps) {
  return Changed(reals, encoding, [&](float real, int64_t channel) {
    return real + steps * encoding.scale(channel);
  });
}

}  // namespace

Tensor ReferenceQuantize(const Tensor& reals, const Encoding& encoding) {
  // ONNX and AIMET both divide in float32, whose 24 bits are too few for a 32-bit bias.
  const auto code_of = encoding.type().bits > 16 ? CodeOf<double> : CodeOf<float>;
  const Tensor floats = reals.Cast(DType::kFloat32);
  std::vector<int64_t> codes(reals.size());
  ForEachElement(reals.shape(), encoding.granularity(), [&](int64_t i, int64_t channel) {
    codes[i] = code_of(floats.elements<float>()[i], encoding, channel);
  });
  return Tensor::FromInts(encoding.type().storage(), reals.shape(), codes);
}

Tensor ReferenceDequantize(const Tensor& codes, const Encoding& encoding) {
  const std::vector<int64_t> in = codes.ToInts();
  Tensor reals = Tensor::Unfilled(DType::kFloat32, codes.shape());
  const std::span<float> out = reals.mutable_elements<float>();
  ForEachElement(codes.shape(), encoding.granularity(),
                 [&](int64_t i, int64_t channel) { out[i] = RealOf(in[i], encoding, channel); });
  return reals;
}

Tensor SnapHalfShifted(const Tensor& reals, const Encoding& encoding) {
  const Tensor snapped = Snap(Shifted(reals, encoding, -0.5F), encoding);
  return Shifted(snapped, encoding, 0.5F);
}

std::optional<Tensor> SnapTowards(const Tensor& reals, const Encoding& encoding, bool is_up) {
  const Tensor nearest = Snap(reals, encoding);
  const std::vector<double> numbers = reals.ToDoubles();
  const std::vector<double> next =
      Snap(Shifted(nearest, encoding, is_up ? 1 : -1), encoding).ToDoubles();
  std::vector<double> snapped = nearest.ToDoubles();
  for (size_t i = 0; i < numbers.size(); ++i) {
    const auto is_on_side = [&](double x) { return is_up ? x >= numbers[i] : x <= numbers[i]; };
    if (!is_on_side(snapped[i])) snapped[i] = next[i];
    if (!is_on_side(snapped[i])) return std::nullopt;
  }
  return Tensor::FromDoubles(reals.dtype(), reals.shape(), snapped);
}

Tensor ClampTo(const Tensor& reals, const Encoding& encoding) {
  const CodeType type = encoding.type();
  const auto clamp = [&](float real, int64_t channel) {
    return std::clamp(real, RealOf(type.min(), encoding, channel),
                      RealOf(type.max(), encoding, channel));
  };
  return Changed(reals, encoding, clamp).Cast(reals.dtype());
}

double ClippedShare(const Tensor& reals, const Encoding& encoding) {
  Interval kept = encoding.range().Widened(encoding.scale() / 2);
  if (encoding.range().lo == 0) kept.lo = -Interval::kInfinity;
  const auto count = std::ranges::count_if(reals.ToDoubles(),
                                           [&](double x) { return x < kept.lo || x > kept.hi; });
  return count == 0 ? 0 : static_cast<double>(count) / static_cast<double>(reals.size());
}

Tensor Centred(const Tensor& codes, const Encoding& encoding) {
  std::vector<int64_t> values = codes.ToInts();
  ForEachElement(codes.shape(), encoding.granularity(),
                 [&](int64_t i, int64_t channel) { values[i] -= encoding.zero_point(channel); });
  return Tensor::FromInts(DType::kInt64, codes.shape(), values);
}

Tensor DequantizeToDoubles(const Tensor& codes, const Encoding& encoding) {
  std::vector<double> values = Centred(codes, encoding).ToDoubles();
  ForEachElement(codes.shape(), encoding.granularity(),
                 [&](int64_t i, int64_t channel) { values[i] *= encoding.scale(channel); });
  return Tensor::FromDoubles(DType::kFloat64, codes.shape(), values);
}

std::vector<double> InSteps(const Tensor& reals, const Encoding& encoding) {
  std::vector<double> values = reals.ToDoubles();
  ForEachElement(reals.shape(), encoding.granularity(),
                 [&](int64_t i, int64_t channel) { values[i] /= encoding.scale(channel); });
  return values;
}

std::vector<int64_t> NearestIntegers(const std::vector<double>& steps) {
  std::vector<int64_t> integers(steps.size());
  std::ranges::transform(steps, integers.begin(),
                         [](double x) { return std::llrint(std::clamp(x, -0x1p61, 0x1p61)); });
  return integers;
}

Requantizer::Requantizer(const Encoding& output, Ties ties)
    : ties_(ties),
      storage_(output.type().storage()),
      zero_point_(static_cast<double>(output.zero_point())),
      lowest_(static_cast<double>(output.type().min())),
      highest_(static_cast<double>(output.type().max())) {}

Tensor Requantizer::operator()(const Tensor& values, double multiplier) const {
  std::vector<int64_t> codes;
  codes.reserve(values.size());
  for (const double value : values.ToDoubles()) codes.push_back((*this)(value * multiplier));
  return Tensor::FromInts(storage_, values.shape(), codes);
}

}  // namespace qconv
