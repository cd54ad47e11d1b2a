#ifndef QCONV_BIND_BLOCKS_H_
#define QCONV_BIND_BLOCKS_H_

#include <optional>

#include "converter/formats/encodings_reader.h"

namespace qconv {

// The grid of an entry that has a scale for each block, on a tensor of this shape. `channel_axis`
// is where the tensor's readers have their output channels, if they agree.
absl::StatusOr<Encoding> BlockedGridOf(const FileEntry& entry, const Shape& shape,
                                       std::optional<int> channel_axis);

}  // namespace qconv

#endif  // QCONV_BIND_BLOCKS_H_
