#ifndef QCONV_BASE_HUGE_PAGES_H_
#define QCONV_BASE_HUGE_PAGES_H_

#include <cstddef>

namespace qconv {

// Faults on fresh memory can take longer than the work that fills it. This is a hint, which changes
// no result and makes nothing resident.
void AskForHugePages(void* start, size_t bytes);

}  // namespace qconv

#endif  // QCONV_BASE_HUGE_PAGES_H_
