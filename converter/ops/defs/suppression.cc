#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "converter/ops/defs/families.h"

namespace qconv {
namespace {

// In float32, as in the runtimes: whether a box is kept may hang on the last bit.
struct Box {
  Box(const float* numbers, bool centred) {
    for (size_t i = 0; i < 2; ++i) {
      low[i] = centred ? numbers[i] - numbers[i + 2] / 2 : std::min(numbers[i], numbers[i + 2]);
      high[i] = centred ? numbers[i] + numbers[i + 2] / 2 : std::max(numbers[i], numbers[i + 2]);
    }
  }

  float Area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

  float OverlapWith(const Box& other) const {
    float shared = 1;
    for (size_t i = 0; i < 2; ++i) {
      shared *= std::max(std::min(high[i], other.high[i]) - std::max(low[i], other.low[i]), 0.0F);
    }
    return shared > 0 ? shared / (Area() + other.Area() - shared) : 0;
  }

  std::array<float, 2> low{};
  std::array<float, 2> high{};
};

// The boxes whose score passes, best first.
std::vector<int64_t> Candidates(std::span<const float> scores, const std::vector<double>& least) {
  std::vector<int64_t> order;
  for (int64_t i = 0; i < std::ssize(scores); ++i) {
    if (least.empty() ? !std::isnan(scores[i]) : scores[i] > least[0]) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](int64_t i) { return -scores[i]; });
  return order;
}

absl::StatusOr<Tensors> EvalNonMaxSuppression(const OpCall& call) {
  const Shape& shape = call[1].shape();
  if (shape.size() != 3 || call[0].shape() != Shape{shape[0], shape[2], 4}) {
    return ModelFault("its scores do not fit its boxes");
  }
  const auto given = [&](size_t i) {
    return call.has(i) ? call[i].ToDoubles() : std::vector<double>();
  };
  const double most = given(2).empty() ? 0 : given(2)[0];
  const double overlap = given(3).empty() ? 0 : given(3)[0];
  const bool centred = call.node.Flag("center_point_box");
  const Tensor boxes = call[0].Cast(DType::kFloat32);
  const Tensor scores = call[1].Cast(DType::kFloat32);
  std::vector<int64_t> selected;
  for (int64_t row = 0; row < shape[0] * shape[1]; ++row) {
    const int64_t batch = row / shape[1];
    std::vector<Box> kept;
    for (const int64_t i :
         Candidates(scores.elements<float>().subspan(row * shape[2], shape[2]), given(4))) {
      if (static_cast<double>(kept.size()) >= most) break;
      const Box box(&boxes.elements<float>()[4 * (batch * shape[2] + i)], centred);
      if (std::ranges::any_of(kept,
                              [&](const Box& best) { return best.OverlapWith(box) > overlap; }))
        continue;
      kept.push_back(box);
      selected.insert(selected.end(), {batch, row % shape[1], i});
    }
  }
  return Tensors{Tensor::FromInts(DType::kInt64, {std::ssize(selected) / 3, 3}, selected)};
}

}  // namespace

std::vector<OpDef> SuppressionOps() {
  return {
      {"NonMaxSuppression", EvalNonMaxSuppression, {Role::kData, Role::kData, Role::kParameter}}};
}

}  // namespace qconv
