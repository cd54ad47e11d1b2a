#include "converter/base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace qconv {

void AskForHugePages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = size_t{2} << 20;
  if (bytes >= 4 * kHugePage && std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace qconv
