#include "converter/tensor/buffer.h"

#include <new>

namespace qconv {

Buffer AllocateBuffer(size_t bytes) {
  constexpr size_t kLine = 64;
  // An aligned allocation of the C library is several times slower than aligning by hand.
  size_t room = bytes + 2 * kLine;
  const std::shared_ptr<char[]> block =              // NOLINT(*-avoid-c-arrays)
      std::make_shared_for_overwrite<char[]>(room);  // NOLINT(*-avoid-c-arrays)
  void* start = block.get();
  return Buffer(block, static_cast<char*>(std::align(kLine, bytes + kLine, start, room)));
}

}  // namespace qconv
