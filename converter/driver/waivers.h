#ifndef QCONV_DRIVER_WAIVERS_H_
#define QCONV_DRIVER_WAIVERS_H_

#include "converter/ir/graph.h"
#include "converter/target/profile.h"

namespace qconv {

// A model names in its metadata the barriers and the facts that a proof has done without, so that
// `qconv check` does not ask for them again. Each holds for one target, and a barrier's for one
// shape.

// Removes the record of an earlier conversion, if there are none.
void RecordWaivers(const Profile& profile, Model& model);

absl::StatusOr<Profile> WithRecordedWaivers(const Profile& profile, const Model& model);

}  // namespace qconv

#endif  // QCONV_DRIVER_WAIVERS_H_
