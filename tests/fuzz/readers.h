#ifndef QCONV_TESTS_FUZZ_READERS_H_
#define QCONV_TESTS_FUZZ_READERS_H_

#include <map>
#include <string>
#include <string_view>

#include "converter/base/status.h"

namespace qconv {

// Gives a file's bytes to one of qconv's readers, and reads all that it returns.
using Reader = absl::Status (*)(std::string_view bytes);

const std::map<std::string, Reader>& Readers();

}  // namespace qconv

#endif  // QCONV_TESTS_FUZZ_READERS_H_
