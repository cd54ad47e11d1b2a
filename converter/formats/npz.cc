#include "converter/formats/npz.h"

#include <zip.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

// Memory grows with what is really there, and not with a size that the file states.
absl::StatusOr<std::string> ReadUpTo(zip_file_t* member, size_t count) {
  constexpr size_t kChunk = size_t{1} << 20;
  std::string bytes;
  for (zip_int64_t read = 1; read > 0 && bytes.size() < count;) {
    const size_t had = bytes.size();
    bytes.resize(std::min(count, had + kChunk));
    read = zip_fread(member, &bytes[had], bytes.size() - had);
    if (read < 0) {
      return BadInput("cannot be unpacked: ", zip_file_strerror(member), "; copy the file again");
    }
    bytes.resize(had + read);
  }
  return bytes;
}

absl::StatusOr<NpyReader> OpenMember(const std::shared_ptr<zip_t>& archive, zip_int64_t index) {
  zip_file_t* opened = zip_fopen_index(archive.get(), index, 0);
  if (opened == nullptr) return BadInput("cannot be unpacked: ", zip_strerror(archive.get()));
  // The archive must outlive its member.
  const std::shared_ptr<zip_file_t> member(opened,
                                           [archive](zip_file_t* file) { zip_fclose(file); });
  return NpyReader::Open([member](size_t count) { return ReadUpTo(member.get(), count); });
}

std::string PlaceOf(const std::string& path, const std::string& name) {
  return absl::StrCat(path, ": array ", Quoted(name));
}

}  // namespace

absl::StatusOr<std::map<std::string, NpyReader>> OpenNpz(const std::string& path) {
  // This names what is wrong with a path. The pages of a mapping would stay in memory, though.
  ABSL_RETURN_IF_ERROR(Within(path, MappedFile::Open(path).status()));
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr) {
    return BadInput(
        path, ": not a whole .npz archive; save it with numpy.savez, one array per input name");
  }
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  std::map<std::string, NpyReader> arrays;
  for (zip_int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
    const std::string name(
        absl::StripSuffix(absl::NullSafeStringView(zip_get_name(opened, index, 0)), ".npy"));
    ABSL_ASSIGN_OR_RETURN(arrays[name], Within(PlaceOf(path, name), OpenMember(archive, index)));
  }
  return arrays;
}

absl::StatusOr<NamedTensors> ReadNpz(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(auto readers, OpenNpz(path));
  NamedTensors arrays;
  for (auto& [name, reader] : readers) {
    ABSL_ASSIGN_OR_RETURN(arrays[name], Within(PlaceOf(path, name), reader.Read(reader.shape())));
  }
  return arrays;
}

}  // namespace qconv
