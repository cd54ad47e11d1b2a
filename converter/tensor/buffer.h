#ifndef QCONV_TENSOR_BUFFER_H_
#define QCONV_TENSOR_BUFFER_H_

#include <cstddef>
#include <memory>

namespace qconv {

// Memory for elements. It starts on a cache line and is followed by a spare one, so a vector may be
// loaded from any element.
using Buffer = std::shared_ptr<char>;

// Its contents are arbitrary.
Buffer AllocateBuffer(size_t bytes);

}  // namespace qconv

#endif  // QCONV_TENSOR_BUFFER_H_
