#ifndef QCONV_EMIT_ENCODINGS_FILE_H_
#define QCONV_EMIT_ENCODINGS_FILE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "converter/ops/registry.h"

namespace qconv {

// The versions of AIMET's format that qconv writes, oldest first.
enum class EncodingsVersion : uint8_t { kDictionary, kList, kOperator };
inline constexpr std::array kEncodingsVersions = {
    EncodingsVersion::kDictionary, EncodingsVersion::kList, EncodingsVersion::kOperator};

// "0.6.1"
std::string_view NameOf(EncodingsVersion version);

struct EncodingsText {
  EncodingsVersion version;
  std::string json;
};

// An entry for each state of the graph. With no `version`, the oldest that holds them all.
absl::StatusOr<EncodingsText> EncodingsFileOf(const Graph& graph, const OpRegistry& ops,
                                              std::optional<EncodingsVersion> version);

}  // namespace qconv

#endif  // QCONV_EMIT_ENCODINGS_FILE_H_
