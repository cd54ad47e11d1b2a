#ifndef QCONV_QUANT_ENCODING_H_
#define QCONV_QUANT_ENCODING_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/quant/interval.h"
#include "converter/tensor/dtype.h"
#include "converter/tensor/shape.h"

namespace qconv {

// The integers that a code can be.
struct CodeType {
  int bits = 8;  // 2 to 32; not only the widths that ONNX can store
  bool is_signed = false;

  // From "uint8", "int4" and the like.
  static std::optional<CodeType> Named(std::string_view name);
  static CodeType Of(DType dtype) { return {BitsOf(dtype), IsSigned(dtype)}; }

  int64_t min() const { return is_signed ? -(int64_t{1} << (bits - 1)) : 0; }
  int64_t max() const { return min() + (int64_t{1} << bits) - 1; }
  std::string name() const;
  // The narrowest ONNX type that holds every code.
  DType storage() const;

  bool operator==(const CodeType&) const = default;
};

inline constexpr CodeType kBiasType{.bits = 32, .is_signed = true};

// Which elements share a scale and a zero point.
struct Granularity {
  enum class Kind : uint8_t { kPerTensor, kPerAxis, kBlocked };

  Kind kind = Kind::kPerTensor;
  int axis = 0;
  int64_t block_size = 0;

  static Granularity PerAxis(int axis) { return {Kind::kPerAxis, axis}; }
  static Granularity Blocked(int axis, int64_t size) { return {Kind::kBlocked, axis, size}; }

  // The shape of the scales, as QuantizeLinear takes them, for a tensor of `shape`.
  Shape ScaleShape(const Shape& shape) const;

  bool operator==(const Granularity&) const = default;
};

// How a real number finds its code. The two differ on exact and near ties.
enum class Rounding : uint8_t {
  kHalfEven,  // ONNX: round x / scale to even, then add the zero point
  kHalfUp,    // AIMET: add the unsigned zero point in float32, then round ties up
};

// LPBQ: each block's scale is its channel's scale times a small integer.
struct BlockMultipliers {
  int channel_axis = 0;
  std::vector<float> channel_scales;
  std::vector<int32_t> multipliers;  // one per block, in row-major order
};

// A grid: real = scale * (code - zero_point). Immutable, valid by construction, cheap to copy.
class Encoding {
 public:
  static absl::StatusOr<Encoding> Make(CodeType type, Granularity granularity,
                                       std::vector<float> scales, std::vector<int64_t> zero_points);
  static absl::StatusOr<Encoding> PerTensor(CodeType type, float scale, int64_t zero_point);
  static absl::StatusOr<Encoding> Lpbq(CodeType type, Granularity blocks, const Shape& shape,
                                       BlockMultipliers factors);

  CodeType type() const { return type_; }
  const Granularity& granularity() const { return granularity_; }
  Rounding rounding() const { return rounding_; }
  bool per_tensor() const { return granularity_.kind == Granularity::Kind::kPerTensor; }
  bool per_axis() const { return granularity_.kind == Granularity::Kind::kPerAxis; }

  const std::vector<float>& scales() const { return numbers_->scales; }
  const std::vector<int64_t>& zero_points() const { return numbers_->zero_points; }
  const std::optional<BlockMultipliers>& lpbq() const { return numbers_->lpbq; }

  // Per tensor, every channel has the same.
  float scale(size_t channel = 0) const { return scales()[per_tensor() ? 0 : channel]; }
  int64_t zero_point(size_t channel = 0) const { return zero_points()[per_tensor() ? 0 : channel]; }

  // Whether zero is the middle code, in every channel.
  bool symmetric() const;
  // The real numbers from the lowest code to the highest, over all channels.
  Interval range() const;

  // The same grid, with its codes numbered as signed or as unsigned integers.
  Encoding WithSign(bool is_signed) const;
  Encoding WithRounding(Rounding rounding) const;

  // Fails unless there is one scale for each channel or block of a tensor of this shape.
  absl::Status CheckFits(const Shape& shape) const;

  // Whether both hold the same real numbers; the signed and unsigned forms of a grid do.
  bool SameGrid(const Encoding& other, double scale_tolerance = 0) const;
  // The same grid with the same codes.
  bool SameCodes(const Encoding& other) const { return type_ == other.type_ && SameGrid(other); }

  std::string ToString() const;

 private:
  struct Numbers {
    std::vector<float> scales;
    std::vector<int64_t> zero_points;
    std::optional<BlockMultipliers> lpbq;
  };

  Encoding() = default;

  CodeType type_;
  Granularity granularity_;
  Rounding rounding_ = Rounding::kHalfEven;
  std::shared_ptr<const Numbers> numbers_;
};

// Two float32 scales this close are one product, rounded in different precisions.
inline constexpr double kScaleRounding = 0x1p-22;

}  // namespace qconv

#endif  // QCONV_QUANT_ENCODING_H_
