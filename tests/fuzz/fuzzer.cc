// libFuzzer's entry. QCONV_READER names the reader.

#include <cstdint>
#include <cstdlib>

#include "absl/strings/string_view.h"
#include "tests/fuzz/readers.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const qconv::Reader read =
      qconv::Readers().at(std::string(absl::NullSafeStringView(std::getenv("QCONV_READER"))));
  // No file is a bug of qconv's.
  if (absl::IsInternal(read({reinterpret_cast<const char*>(data), size}))) std::abort();
  return 0;
}
