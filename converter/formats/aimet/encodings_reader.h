#ifndef QCONV_FORMATS_AIMET_ENCODINGS_READER_H_
#define QCONV_FORMATS_AIMET_ENCODINGS_READER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/base/status.h"
#include "converter/formats/aimet/encodings_json.h"
#include "converter/ir/quant_state.h"

namespace qconv {

// What an entry with a scale for each block says beside its numbers.
struct FileBlocks {
  int64_t size = 0;
  Shape scale_shape;  // version 1.0.0 does not say
  // For LPBQ. The grid's scales are then the integers that multiply these.
  std::vector<float> channel_scales;

  bool operator==(const FileBlocks&) const = default;
};

// One tensor's entry. AIMET's versions and the sign of its offsets end here.
struct FileEntry {
  std::string name;
  Section section = Section::kUnsplit;
  // A grid with several scales is per axis. That axis is a placeholder until the entry is bound.
  std::variant<Unspecified, KeepFloat, Encoding> form;
  std::optional<int64_t> stated_axis;
  bool called_symmetric = false;
  std::optional<FileBlocks> blocks;
  bool half_shifted = false;  // each of the grid's numbers lies half a step higher

  bool SameForm(const FileEntry& other) const;
};

// What becomes of an entry that cannot be used: an error, or a diagnostic so that all are found.
enum class BadEntries : uint8_t { kRefuse, kList };

// The diagnostic for an entry that was refused with this error.
Diagnostic BadEntry(const std::string& name, const absl::Status& error);

struct EncodingsFile : JsonNotes {
  std::vector<FileEntry> entries;
};

// Reads AIMET's versions 0.4 to 2.1.
absl::StatusOr<EncodingsFile> ParseEncodings(std::string json,
                                             BadEntries bad_entries = BadEntries::kRefuse);
absl::StatusOr<EncodingsFile> ReadEncodings(const std::string& path,
                                            BadEntries bad_entries = BadEntries::kRefuse);

}  // namespace qconv

#endif  // QCONV_FORMATS_AIMET_ENCODINGS_READER_H_
