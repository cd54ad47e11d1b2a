#include "converter/driver/saved_proof.h"

#include <string>

#include "converter/base/text.h"
#include "converter/proof/parts.h"

namespace qconv {
namespace {

std::string ChipOf(const Profile& profile) {
  return profile.simulated_chip ? profile.simulated_chip->names.front() : profile.name;
}

}  // namespace

SavedProof ReadSavedProof(const QuantizedModel& input, const Profile& profile) {
  const std::optional<Config::Proof>& saved = input.config.proof;
  if (!saved) return {};
  const bool is_same_chip = saved->chip == ChipOf(profile);
  if (is_same_chip && saved->model == FingerprintOf(input.model.graph))
    return {saved->tuning, true};
  return {{.remedies = profile.remedies.empty() ? Tuning().remedies : saved->tuning.remedies},
          false,
          {{Code::kStaleProof, "",
            absl::StrCat("the config's proof was made for ",
                         is_same_chip ? "another model, or other encodings"
                                      : absl::StrCat(Quoted(saved->chip), " and not for ",
                                                     Quoted(ChipOf(profile))),
                         ", so every barrier stays"),
            "convert with qconv[htp] installed, and save the config again"}}};
}

std::optional<Config::Proof> ProofToSave(const QuantizedModel& input, const Profile& profile) {
  if (profile.tuning == Tuning()) return std::nullopt;
  return Config::Proof{ChipOf(profile), FingerprintOf(input.model.graph), profile.tuning};
}

}  // namespace qconv
