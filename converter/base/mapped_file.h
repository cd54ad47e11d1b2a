#ifndef QCONV_BASE_MAPPED_FILE_H_
#define QCONV_BASE_MAPPED_FILE_H_

#include <sys/stat.h>

#include <memory>
#include <string>
#include <string_view>

#include "converter/base/status.h"

namespace qconv {

// A file mapped for reading. Large weights stay here until someone needs their numbers.
class MappedFile {
 public:
  // An error says what is wrong with the file; the caller knows how the user named it.
  static absl::StatusOr<std::shared_ptr<const MappedFile>> Open(const std::string& path);

  // A mapping shows what another program writes to the file. This fails if any file was written to
  // while it was mapped, whether it still is or not.
  static absl::Status CheckNoneChanged();

  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Takes the pages under `part` out of resident memory. They stay readable.
  void Release(std::string_view part) const;

 private:
  MappedFile(std::string path, const struct stat& info, std::string_view bytes);

  bool HasChanged() const;

  std::string path_;
  struct stat opened_;
  std::string_view bytes_;
};

}  // namespace qconv

#endif  // QCONV_BASE_MAPPED_FILE_H_
