#ifndef QCONV_BASE_TEXT_FILE_H_
#define QCONV_BASE_TEXT_FILE_H_

#include <cstdint>
#include <string>

#include "converter/base/limits.h"
#include "converter/base/status.h"

namespace qconv {

// A text file's content as UTF-8 without a byte-order mark, whether it was saved so or as UTF-16.
// Its lines end in a line feed.
absl::StatusOr<std::string> DecodeText(std::string bytes);

// The whole of a text file, as DecodeText gives it. There is room after it for a parser's padding.
absl::StatusOr<std::string> ReadTextFile(const std::string& path,
                                         int64_t most_bytes = kMostTextBytes);

}  // namespace qconv

#endif  // QCONV_BASE_TEXT_FILE_H_
