#include "passes/support/weight_types.h"

#include <algorithm>

#include "absl/algorithm/container.h"

namespace qconv {
namespace {

bool IsListed(const std::vector<CodeType>& types, const Encoding& grid) {
  return absl::c_linear_search(types, grid.type()) && (!grid.type().is_signed || grid.symmetric());
}

}  // namespace

bool TakesWeight(const WeightTypes& types, const Encoding& grid, std::optional<int> channel_axis) {
  if (grid.per_tensor()) return IsListed(types.per_tensor, grid);
  return channel_axis && grid.granularity() == Granularity::PerAxis(*channel_axis) &&
         IsListed(types.per_channel, grid);
}

bool TakesComputedWeight(const WeightTypes& types, const Encoding& grid) {
  return grid.per_tensor() && IsListed(types.computed, grid);
}

int64_t HighestCode(const Profile& profile, std::string_view op, CodeType type) {
  const Fact* fact = profile.Find(&Fact::highest_code, op);
  return fact ? std::min(type.max(), static_cast<int64_t>(*fact->highest_code)) : type.max();
}

}  // namespace qconv
