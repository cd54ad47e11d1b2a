#ifndef QCONV_DRIVER_SAVED_PROOF_H_
#define QCONV_DRIVER_SAVED_PROOF_H_

#include <optional>

#include "converter/driver/load.h"
#include "converter/target/profile.h"

namespace qconv {

// What the `proof` section of a config is worth to this conversion.
struct SavedProof {
  Tuning tuning;
  bool fits = false;  // it was made for this model and this chip
  Diagnostics diagnostics;
};

// Of a section that does not fit, only the remedies are kept. They are safe anywhere.
SavedProof ReadSavedProof(const QuantizedModel& input, const Profile& profile);

// Absent if the profile has no tuning.
std::optional<Config::Proof> ProofToSave(const QuantizedModel& input, const Profile& profile);

}  // namespace qconv

#endif  // QCONV_DRIVER_SAVED_PROOF_H_
