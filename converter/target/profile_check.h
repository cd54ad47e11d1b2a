#ifndef QCONV_TARGET_PROFILE_CHECK_H_
#define QCONV_TARGET_PROFILE_CHECK_H_

#include "converter/base/status.h"
#include "converter/target/profile.h"

namespace qconv {

// Fails on a fact that would be lost in silence: one with a misspelt op, attribute or hazard.
absl::Status CheckFacts(const Profile& profile);

}  // namespace qconv

#endif  // QCONV_TARGET_PROFILE_CHECK_H_
