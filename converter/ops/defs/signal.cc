#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <vector>

#include "converter/ops/defs/families.h"

namespace qconv {
namespace {

using Complex = std::complex<double>;

// The last axis holds a real part, or a real and an imaginary one.
absl::StatusOr<std::vector<Complex>> ComplexNumbers(const Tensor& signal) {
  if (signal.rank() < 2 || signal.shape().back() < 1 || signal.shape().back() > 2) {
    return ModelFault("the last axis of its signal must have one or two parts");
  }
  const std::vector<double> parts = signal.ToDoubles();
  const size_t step = signal.shape().back();
  std::vector<Complex> numbers;
  for (size_t i = 0; i < parts.size(); i += step)
    numbers.emplace_back(parts[i], step == 2 ? parts[i + 1] : 0);
  return numbers;
}

// The discrete Fourier transform, by its definition.
class Fourier {
 public:
  Fourier(int64_t length, bool inverse) {
    const auto n = static_cast<double>(length);
    for (int64_t i = 0; i < length; ++i) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(i) / n;
      turns_.push_back(inverse ? std::polar(1 / n, angle) : std::polar(1.0, -angle));
    }
  }

  Complex Bin(const std::vector<Complex>& frame, size_t bin) const {
    Complex sum;
    size_t turn = 0;
    for (const Complex x : frame) {
      sum += x * turns_[turn];
      turn += bin;
      if (turn >= turns_.size()) turn -= turns_.size();
    }
    return sum;
  }

 private:
  std::vector<Complex> turns_;
};

int64_t NumberOr(const OpCall& call, size_t input, int64_t fallback) {
  return call.Ints(input).empty() ? fallback : call.Ints(input)[0];
}

absl::StatusOr<Tensors> EvalDft(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Complex> signal, ComplexNumbers(call[0]));
  Shape shape = call[0].shape();
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(NumberOr(call, 2, -2), shape.size()));
  const bool inverse = call.node.Flag("inverse");
  const bool one_sided = call.node.Flag("onesided");
  const bool to_real = inverse && one_sided;
  const int64_t given = shape[axis];
  const int64_t length = NumberOr(call, 1, to_real ? 2 * (given - 1) : given);
  if (axis + 1 == std::ssize(shape) || length < 1)
    return ModelFault("it needs an axis of a signal");
  const int64_t inner = ElementCount(shape, axis + 1, shape.size() - 1);
  shape[axis] = one_sided && !inverse ? length / 2 + 1 : length;
  shape.back() = to_real ? 1 : 2;
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  const Fourier fourier(length, inverse);
  std::vector<double> result(ElementCount(shape));
  for (int64_t row = 0; row < ElementCount(shape, 0, axis) * inner; ++row) {
    std::vector<Complex> frame(length);
    for (int64_t i = 0; i < std::min(given, to_real ? length / 2 + 1 : length); ++i) {
      frame[i] = signal[(row / inner * given + i) * inner + row % inner];
      if (to_real && i > 0 && 2 * i < length) frame[length - i] = std::conj(frame[i]);
    }
    for (int64_t bin = 0; bin < shape[axis]; ++bin) {
      const Complex sum = fourier.Bin(frame, bin);
      const int64_t at = ((row / inner * shape[axis] + bin) * inner + row % inner) * shape.back();
      result[at] = sum.real();
      if (!to_real) result[at + 1] = sum.imag();
    }
  }
  return Tensors{Tensor::FromDoubles(call[0].dtype(), shape, result)};
}

absl::StatusOr<Tensors> EvalStft(const OpCall& call) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Complex> signal, ComplexNumbers(call[0]));
  const Shape& in = call[0].shape();
  const int64_t hop = NumberOr(call, 1, 0);
  const int64_t length = NumberOr(call, 3, call.has(2) ? call[2].size() : in[1]);
  if (in.size() != 3 || hop < 1 || length < 1 || length > in[1] ||
      (call.has(2) && call[2].size() != length)) {
    return ModelFault("its frames do not fit its signal and its window");
  }
  const std::vector<double> window =
      call.has(2) ? call[2].ToDoubles() : std::vector<double>(length, 1);
  const Shape shape = {in[0], (in[1] - length) / hop + 1,
                       call.node.Flag("onesided") ? length / 2 + 1 : length, 2};
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  const Fourier fourier(length, /*inverse=*/false);
  std::vector<double> result;
  std::vector<Complex> frame(length);
  for (int64_t row = 0; row < shape[0] * shape[1]; ++row) {
    const int64_t start = row / shape[1] * in[1] + row % shape[1] * hop;
    for (int64_t i = 0; i < length; ++i) frame[i] = signal[start + i] * window[i];
    for (int64_t bin = 0; bin < shape[2]; ++bin) {
      const Complex sum = fourier.Bin(frame, bin);
      result.insert(result.end(), {sum.real(), sum.imag()});
    }
  }
  return Tensors{Tensor::FromDoubles(call[0].dtype(), shape, result)};
}

// Triangles whose corners are evenly spaced in mels, and rounded down to bins.
absl::StatusOr<Tensors> EvalMelWeights(const OpCall& call) {
  if (!std::ranges::all_of(call.inputs, [](const Tensor& x) { return x.size() == 1; })) {
    return ModelFault("each of its inputs must be one number");
  }
  const auto number = [&](size_t i) { return call[i].ToDoubles()[0]; };
  const auto mel = [](double hertz) { return 2595 * std::log10(1 + hertz / 700); };
  const Shape shape = {call.Ints(1)[0] / 2 + 1, call.Ints(0)[0]};
  ABSL_RETURN_IF_ERROR(CheckShape(shape));
  const double spacing = (mel(number(4)) - mel(number(3))) / (number(0) + 2);
  const auto corner = [&](int64_t i) {
    const double mels = mel(number(3)) + static_cast<double>(i) * spacing;
    return std::floor((number(1) + 1) * 700 * (std::pow(10, mels / 2595) - 1) / number(2));
  };
  std::vector<double> weights(ElementCount(shape));
  for (int64_t band = 0; band < shape[1]; ++band) {
    const double low = corner(band);
    const double peak = corner(band + 1);
    const double high = corner(band + 2);
    for (int bin = 0; bin < shape[0]; ++bin) {
      const double share = bin < peak ? (bin - low) / (peak - low) : (high - bin) / (high - peak);
      weights[bin * shape[1] + band] = bin == peak ? 1 : std::max(share, 0.0);
    }
  }
  const auto dtype = static_cast<DType>(call.node.Int("output_datatype"));
  return Tensors{Tensor::FromDoubles(dtype, shape, weights)};
}

}  // namespace

std::vector<OpDef> SignalOps() {
  return {{"DFT", EvalDft},
          {"STFT", EvalStft},
          {"MelWeightMatrix", EvalMelWeights, {Role::kParameter}}};
}

}  // namespace qconv
