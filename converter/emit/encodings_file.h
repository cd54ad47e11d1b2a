#ifndef QCONV_EMIT_ENCODINGS_FILE_H_
#define QCONV_EMIT_ENCODINGS_FILE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "converter/base/atomic_file.h"
#include "converter/ops/registry.h"

namespace qconv {

// The versions of AIMET's format that qconv writes, oldest first.
enum class EncodingsVersion : uint8_t { kDictionary, kList, kOperator };
inline constexpr std::array kEncodingsVersions = {
    EncodingsVersion::kDictionary, EncodingsVersion::kList, EncodingsVersion::kOperator};

// "0.6.1"
std::string_view NameOf(EncodingsVersion version);

struct WrittenEncodings {
  EncodingsVersion version;
  std::string pair_mark;  // a checksum of the entries, for the model to carry too
};

// Writes an entry for each state of the graph, and returns the version. If none is given, that is
// the oldest which holds them all.
absl::StatusOr<WrittenEncodings> WriteEncodings(const Graph& graph, const OpRegistry& ops,
                                                std::optional<EncodingsVersion> version,
                                                AtomicFile& file);

}  // namespace qconv

#endif  // QCONV_EMIT_ENCODINGS_FILE_H_
