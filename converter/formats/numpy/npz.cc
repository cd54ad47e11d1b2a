#include "converter/formats/numpy/npz.h"

#include <zip.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converter/base/limits.h"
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

// What the archive says that a member unpacks to.
uint64_t StatedSize(zip_t* archive, zip_int64_t index) {
  zip_stat_t stat{};
  return zip_stat_index(archive, index, 0, &stat) == 0 ? stat.size : 0;
}

absl::Status CheckExpansion(zip_t* archive, int64_t packed) {
  auto room = static_cast<uint64_t>(std::max(kMostUnpackedBytes, kMostUnpackingRatio * packed));
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    const uint64_t size = StatedSize(archive, index);
    if (size > room) {
      return BadInput("it would unpack to more than ", kMostUnpackedBytes >> 20, " MiB and ",
                      kMostUnpackingRatio, " times its size, which is the limit; ",
                      "save it with numpy.savez, which does not compress");
    }
    room -= size;
  }
  return absl::OkStatus();
}

absl::StatusOr<NpyReader> OpenMember(const std::shared_ptr<zip_t>& archive, zip_int64_t index) {
  zip_file_t* opened = zip_fopen_index(archive.get(), index, 0);
  if (opened == nullptr) return BadInput("cannot be unpacked: ", zip_strerror(archive.get()));
  // The archive must outlive its member.
  const std::shared_ptr<zip_file_t> member(opened,
                                           [archive](zip_file_t* file) { zip_fclose(file); });
  // libzip unpacks past the stated size, so a false one would get round the limit.
  auto read = [member, left = StatedSize(archive.get(), index)](
                  size_t count) mutable -> absl::StatusOr<std::string> {
    if (count > left + 1) return std::string();
    ABSL_ASSIGN_OR_RETURN(std::string bytes, ReadUpTo(member.get(), count));
    if (bytes.size() > left) return BadInput("it is longer than stated; copy the file again");
    left -= bytes.size();
    return bytes;
  };
  return NpyReader::Open(std::move(read));
}

std::string PlaceOf(const std::string& path, const std::string& name) {
  return absl::StrCat(path, ": array ", Quoted(name));
}

}  // namespace

absl::StatusOr<NamedArrays> OpenNpz(const std::string& path) {
  // This names what is wrong with a path. The pages of a mapping would stay in memory, though.
  ABSL_ASSIGN_OR_RETURN(const auto file, Within(path, MappedFile::Open(path)));
  zip_t* opened = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (opened == nullptr) {
    return BadInput(
        path, ": not a whole .npz archive; save it with numpy.savez, one array per input name");
  }
  const std::shared_ptr<zip_t> archive(opened, zip_discard);
  ABSL_RETURN_IF_ERROR(Within(path, CheckExpansion(opened, std::ssize(file->bytes()))));
  NamedArrays arrays;
  for (zip_int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
    const std::string name(
        absl::StripSuffix(absl::NullSafeStringView(zip_get_name(opened, index, 0)), ".npy"));
    if (arrays.contains(name))
      return BadInput(PlaceOf(path, name), ": it is given twice; save the file again");
    arrays[name] = Within(PlaceOf(path, name), OpenMember(archive, index));
  }
  return arrays;
}

absl::StatusOr<NamedTensors> ReadNpz(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(auto readers, OpenNpz(path));
  NamedTensors arrays;
  for (auto& [name, reader] : readers) {
    ABSL_RETURN_IF_ERROR(reader.status());
    ABSL_ASSIGN_OR_RETURN(arrays[name], Within(PlaceOf(path, name), reader->Read(reader->shape())));
  }
  return arrays;
}

}  // namespace qconv
