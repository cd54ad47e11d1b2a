#ifndef QCONV_BASE_HUGE_PAGES_H_
#define QCONV_BASE_HUGE_PAGES_H_

#include <cstddef>

namespace qconv {

// Faults on fresh memory can take longer than the work that fills it. These two are hints, which
// change no result and make nothing resident.

void AskForHugePages(void* start, size_t bytes);

// For the small objects that are about to be allocated, up to this many bytes.
void AskForHugePagesOnHeap(size_t bytes);

}  // namespace qconv

#endif  // QCONV_BASE_HUGE_PAGES_H_
