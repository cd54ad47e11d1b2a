#ifndef QCONV_TARGET_CATALOG_H_
#define QCONV_TARGET_CATALOG_H_

#include <string>
#include <string_view>
#include <vector>

#include "converter/base/status.h"
#include "converter/target/profile.h"

namespace qconv {

inline constexpr std::string_view kDefaultTarget = "htp-v73";

// What the flags say of the target. Each may be empty.
struct TargetChoice {
  std::string name;  // of a built-in profile, or a .yaml file
  std::string soc;
  std::string frontend;
};

absl::StatusOr<Profile> LoadProfile(const TargetChoice& choice);

// By name, and without the layers of their front ends.
absl::StatusOr<std::vector<Profile>> BuiltinProfiles();

}  // namespace qconv

#endif  // QCONV_TARGET_CATALOG_H_
