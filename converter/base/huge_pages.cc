#include "converter/base/huge_pages.h"

#include <sys/mman.h>

#include <cstdlib>
#include <memory>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace qconv {

void AskForHugePages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes >= 4 * kHugePage && std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

// The heap grows by one untouched block, which is marked and then left to the allocator.
void AskForHugePagesOnHeap([[maybe_unused]] size_t bytes) {
#ifdef __GLIBC__
  constexpr size_t kWorthKeepingTheHeap = size_t{256} << 20;
  constexpr int kNever = -1;
  constexpr int kUsualMostMappings = 65536;
  if (bytes < kWorthKeepingTheHeap) return;
  mallopt(M_TRIM_THRESHOLD, kNever);
  mallopt(M_MMAP_MAX, 0);
  const std::unique_ptr<void, void (*)(void*)> block(std::malloc(bytes), std::free);
  mallopt(M_MMAP_MAX, kUsualMostMappings);
  if (block) AskForHugePages(block.get(), bytes);
#endif
}

}  // namespace qconv
