#ifndef QCONV_FORMATS_AIMET_ENCODINGS_JSON_H_
#define QCONV_FORMATS_AIMET_ENCODINGS_JSON_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "converter/base/diagnostic.h"
#include "converter/base/status.h"

namespace qconv {

// The JSON of an encodings file, entry by entry, before any field is given a meaning.

enum class Section : uint8_t { kActivations, kParameters, kUnsplit };

// The remedy for a copy of the encodings that AIMET writes for other readers.
inline constexpr std::string_view kGiveTheTwin =
    "give the other .encodings file of the export, which is JSON and keyed by ONNX tensor";

struct JsonField {
  std::string text;             // a string, or "true" or "false"
  std::vector<double> numbers;  // a number, a string that spells one, or lists of them, flattened
  std::vector<int64_t> sizes;   // of the first of those lists at each depth
};

// A null field is absent. A field that holds an object stands with no value, and the object's own
// fields follow as `outer.inner`.
using JsonRecord = std::map<std::string, JsonField, std::less<>>;

struct JsonEntry {
  std::string name;
  Section section;
  std::vector<JsonRecord> records;  // several only in the dictionary layout: one a channel
};

// qconv writes one mark into both files of the overrides form: as this member of the encodings'
// "producer", and under this key of the model's metadata.
inline constexpr std::string_view kPairMarkMember = "pair";
inline constexpr std::string_view kPairMarkKey = "qconv.pair";

// What a file tells beside its entries.
struct JsonNotes {
  Diagnostics diagnostics;
  std::string unread_entries;  // an unknown section that seems to hold some
  std::string pair_mark;
  bool is_from_torch = false;  // aimet-torch wrote it, and not aimet-onnx
  bool is_plain_json = true;   // so that any JSON reader takes it
};

// Comments and trailing commas, as in a file edited by hand, are passed over.
//
// Streams through the text, and hands over one entry at a time. The layout is told from the
// structure, since files misstate their version.
absl::Status ForEachJsonEntry(std::string text, JsonNotes& notes,
                              const std::function<absl::Status(const JsonEntry&)>& visit);

}  // namespace qconv

#endif  // QCONV_FORMATS_AIMET_ENCODINGS_JSON_H_
