#ifndef QCONV_DRIVER_FIXED_SIZES_H_
#define QCONV_DRIVER_FIXED_SIZES_H_

#include <optional>

#include "converter/driver/load.h"
#include "converter/driver/samples/load_samples.h"
#include "converter/target/profile.h"

namespace qconv {

// An NPU runs fixed sizes only. This reads the model again with the sizes of the first sample or,
// if there are no samples, with 1 for each symbolic batch, and adds a diagnostic for each such
// input. Nothing if the target takes any sizes, or if none can be fixed.
absl::StatusOr<std::optional<QuantizedModel>> WithFixedSizes(
    const Graph& given, InputFiles files, const SampleFiles& samples, const Profile& profile,
    const OpRegistry& ops, BadEntries bad_entries = BadEntries::kRefuse);

}  // namespace qconv

#endif  // QCONV_DRIVER_FIXED_SIZES_H_
