#ifndef QCONV_TENSOR_BUFFER_H_
#define QCONV_TENSOR_BUFFER_H_

#include <cstddef>
#include <memory>

namespace qconv {

// Memory for elements. A spare cache line follows it, so a vector may be loaded from any element.
using Buffer = std::shared_ptr<char>;

inline constexpr size_t kCacheLine = 64;

// It starts on a cache line. Its contents are arbitrary.
Buffer AllocateBuffer(size_t bytes);

}  // namespace qconv

#endif  // QCONV_TENSOR_BUFFER_H_
