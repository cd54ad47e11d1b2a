#include "converter/target/profile.h"

#include <algorithm>

#include "converter/base/text.h"

namespace qconv {

absl::StatusOr<Profile> Tuned(Profile profile, const Tuning& tuning) {
  for (const auto& [id, tensors] : tuning.remedies) {
    const auto remedy = std::ranges::find(profile.remedies, id, &Fact::id);
    if (remedy == profile.remedies.end())
      return BadInput("the target ", profile.name, " has no remedy ", Quoted(id));
    if (!tensors.empty()) profile.facts.emplace_back(*remedy).at = tensors;
  }
  std::erase_if(profile.facts, [&](const Fact& fact) {
    return fact.waivable && tuning.speedups.contains(fact.id);
  });
  profile.tuning = tuning;
  return profile;
}

}  // namespace qconv
