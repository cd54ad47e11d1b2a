#ifndef QCONV_TARGET_PROFILE_READER_H_
#define QCONV_TARGET_PROFILE_READER_H_

#include <functional>
#include <string>
#include <string_view>

#include "converter/base/status.h"
#include "converter/target/profile.h"

namespace qconv {

// Gives the profile that another one extends.
using ParentLoader = std::function<absl::StatusOr<Profile>(const std::string& name)>;

absl::StatusOr<Profile> ParseProfile(std::string_view text, const std::string& file,
                                     const ParentLoader& load_parent);

// Adds a front end's commands to a profile and, if it is the chosen one, its facts.
absl::Status AddFrontend(std::string_view text, const std::string& file, Profile& profile);

}  // namespace qconv

#endif  // QCONV_TARGET_PROFILE_READER_H_
