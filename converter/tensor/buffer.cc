#include "converter/tensor/buffer.h"

#include <sys/mman.h>

namespace qconv {
namespace {

// Otherwise the faults on a fresh buffer for a weight take longer than the work that fills it.
void AskForHugePages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes >= 4 * kHugePage && std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace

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
