#include "converter/bind/blocks.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

namespace qconv {
namespace {

// How the file's flat list spreads over the tensor's blocks.
struct Listing {
  Granularity blocks;
  Shape sizes;
  Shape strides;
};

// Version 1.0.0. Blocks run along the input channels. A matrix is listed by output channel however
// it is stored, and a weight of more axes in its own order.
absl::StatusOr<Listing> ImpliedListing(int64_t block_size, const Shape& shape,
                                       std::optional<int> channel_axis) {
  if (!channel_axis || shape.size() < 2) {
    return ModelFault(
        "its readers do not say along which axis its blocks lie; export encodings of version "
        "2.0.0, which state the axis");
  }
  const int axis = *channel_axis == 0 ? 1 : *channel_axis - 1;
  Listing listing{Granularity::Blocked(axis, block_size), Shape(shape.size(), 1)};
  listing.sizes[axis] = listing.blocks.ScaleShape(shape)[axis];
  listing.sizes[*channel_axis] = shape[*channel_axis];
  listing.strides =
      shape.size() == 2 && axis == 0 ? Shape{1, listing.sizes[0]} : StridesOf(listing.sizes);
  return listing;
}

absl::StatusOr<Listing> StatedListing(const FileEntry& entry, const Shape& shape) {
  ABSL_ASSIGN_OR_RETURN(const int axis, NormalizeAxis(entry.stated_axis.value_or(1), shape.size()));
  const Shape& sizes = entry.blocks->scale_shape;
  return Listing{Granularity::Blocked(axis, entry.blocks->size), sizes, StridesOf(sizes)};
}

// For each block, where its numbers are in the list. AIMET leaves a filter's taps at size 1.
absl::StatusOr<std::vector<int64_t>> PlacesOf(Listing listing, const Shape& shape, int64_t count) {
  const Shape wanted = listing.blocks.ScaleShape(shape);
  bool fits = listing.sizes.size() == wanted.size() && ElementCount(listing.sizes) == count;
  for (int axis = 0; fits && axis < std::ssize(wanted); ++axis) {
    fits = listing.sizes[axis] == wanted[axis] ||
           (listing.sizes[axis] == 1 && axis != listing.blocks.axis);
    if (listing.sizes[axis] == 1) listing.strides[axis] = 0;
  }
  if (fits) return StridedOffsets(wanted, listing.strides);
  return ModelFault("its ", count, " scales do not fit blocks of ", listing.blocks.block_size,
                    " along axis ", listing.blocks.axis, " of ", ToString(shape), kSameExport);
}

// The axis beside the blocks' own along which the list runs.
absl::StatusOr<int> ChannelAxisOf(const Listing& listing) {
  int found = listing.blocks.axis == 0 ? 1 : 0;
  int count = 0;
  for (int axis = 0; axis < std::ssize(listing.sizes); ++axis) {
    if (axis == listing.blocks.axis || listing.sizes[axis] == 1) continue;
    found = axis;
    ++count;
  }
  if (count > 1) {
    return Unsupported(
        "LPBQ with channels along several axes is not supported; quantize per block");
  }
  return found;
}

}  // namespace

absl::StatusOr<Encoding> BlockedGridOf(const FileEntry& entry, const Shape& shape,
                                       std::optional<int> channel_axis) {
  const auto& listed = std::get<Encoding>(entry.form);
  const FileBlocks& blocks = *entry.blocks;
  ABSL_ASSIGN_OR_RETURN(const Listing listing,
                        blocks.scale_shape.empty()
                            ? ImpliedListing(blocks.size, shape, channel_axis)
                            : StatedListing(entry, shape));
  ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> places,
                        PlacesOf(listing, shape, std::ssize(listed.scales())));
  if (blocks.channel_scales.empty()) {
    return Encoding::Make(listed.type(), listing.blocks, Taken<float>(listed.scales(), places),
                          Taken<int64_t>(listed.zero_points(), places));
  }
  ABSL_ASSIGN_OR_RETURN(const int channels, ChannelAxisOf(listing));
  return Encoding::Lpbq(listed.type(), listing.blocks, shape,
                        {channels, blocks.channel_scales, Taken<int32_t>(listed.scales(), places)});
}

}  // namespace qconv
