#ifndef QCONV_BASE_MAPPED_FILE_H_
#define QCONV_BASE_MAPPED_FILE_H_

#include <memory>
#include <string>
#include <string_view>

#include "converter/base/limits.h"
#include "converter/base/status.h"

namespace qconv {

// A file mapped for reading. Large weights stay here until someone needs their numbers.
class MappedFile {
 public:
  // An error says what is wrong with the file; the caller knows how the user named it.
  static absl::StatusOr<std::shared_ptr<const MappedFile>> Open(const std::string& path);

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Takes the pages under `part` out of resident memory. They stay readable.
  void Release(std::string_view part) const;

 private:
  explicit MappedFile(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes_;
};

// The whole of a text file, as DecodeText gives it. There is room after it for a parser's padding.
absl::StatusOr<std::string> ReadTextFile(const std::string& path,
                                         int64_t most_bytes = kMostTextBytes);

}  // namespace qconv

#endif  // QCONV_BASE_MAPPED_FILE_H_
