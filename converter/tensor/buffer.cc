#include "converter/tensor/buffer.h"

#include "converter/base/huge_pages.h"

namespace qconv {

Buffer AllocateBuffer(size_t bytes) {
  // An aligned allocation of the C library is several times slower than aligning by hand.
  size_t room = bytes + 2 * kCacheLine;
  const std::shared_ptr<char[]> block =              // NOLINT(*-avoid-c-arrays)
      std::make_shared_for_overwrite<char[]>(room);  // NOLINT(*-avoid-c-arrays)
  void* start = block.get();
  AskForHugePages(start, bytes);
  return Buffer(block, static_cast<char*>(std::align(kCacheLine, bytes + kCacheLine, start, room)));
}

}  // namespace qconv
