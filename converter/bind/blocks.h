#ifndef QCONV_BIND_BLOCKS_H_
#define QCONV_BIND_BLOCKS_H_

#include <optional>

#include "converter/formats/aimet/encodings_reader.h"

namespace qconv {

// The remedy for scales that do not fit their tensor.
inline constexpr std::string_view kSameExport =
    "; check that the model and the encodings come from one export";

// The grid of an entry that has a scale for each block, on a tensor of this shape. `channel_axis`
// is where the tensor's readers have their output channels, if they agree.
absl::StatusOr<Encoding> BlockedGridOf(const FileEntry& entry, const Shape& shape,
                                       std::optional<int> channel_axis);

}  // namespace qconv

#endif  // QCONV_BIND_BLOCKS_H_
