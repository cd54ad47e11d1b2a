#ifndef QCONV_TARGET_CHIPS_H_
#define QCONV_TARGET_CHIPS_H_

#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/target/profile.h"

namespace qconv {

// The rows of targets/chips/chips.yaml.
absl::StatusOr<std::vector<Chip>> BuiltinChips();

std::vector<std::string> SocNames(const Profile& profile);

// In any letter case.
const Chip* FindChip(const std::vector<Chip>& chips, std::string_view name);

// Float belongs to the chip, and not to its generation. This replaces the fact `float-unit`.
void ChooseChip(const Chip& chip, Profile& profile);

}  // namespace qconv

#endif  // QCONV_TARGET_CHIPS_H_
