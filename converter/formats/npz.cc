#include "converter/formats/npz.h"

#include <zip.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text.h"
#include "converter/formats/npy.h"

namespace qconv {
namespace {

constexpr size_t kChunk = size_t{1} << 16;
constexpr zip_uint16_t kFirstDosDate = (1 << 5) | 1;  // 1 January 1980

// Reads to the end rather than trusting a stated size. Returns false on a damaged stream.
template <typename Read>
bool ReadAll(Read read, std::string& bytes) {
  std::string chunk(kChunk, '\0');
  zip_int64_t count = 0;
  while ((count = read(chunk.data(), chunk.size())) > 0) bytes.append(chunk, 0, count);
  return count == 0;
}

absl::StatusOr<Tensor> ReadMember(zip_t* archive, zip_int64_t index) {
  zip_file_t* member = zip_fopen_index(archive, index, 0);
  if (member == nullptr) return BadInput("cannot be unpacked: ", zip_strerror(archive));
  const absl::Cleanup closer = [member] { zip_fclose(member); };
  std::string bytes;
  if (!ReadAll([&](char* to, size_t size) { return zip_fread(member, to, size); }, bytes)) {
    return BadInput("cannot be unpacked: ", zip_file_strerror(member), "; copy the file again");
  }
  return ParseNpy(bytes);
}

bool AddMember(zip_t* archive, const std::string& name, const std::string& bytes) {
  zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
  const zip_int64_t index =
      zip_file_add(archive, (name + ".npy").c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, 0, kFirstDosDate, 0) == 0;
}

}  // namespace

absl::StatusOr<NamedTensors> ReadNpz(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const auto file, Within(path, MappedFile::Open(path)));
  zip_source_t* source =
      zip_source_buffer_create(file->bytes().data(), file->bytes().size(), 0, nullptr);
  zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(source);
    return BadInput(
        path, ": not a whole .npz archive; save it with numpy.savez, one array per input name");
  }
  const absl::Cleanup closer = [archive] { zip_discard(archive); };
  NamedTensors arrays;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    const std::string name(
        absl::StripSuffix(absl::NullSafeStringView(zip_get_name(archive, index, 0)), ".npy"));
    ABSL_ASSIGN_OR_RETURN(arrays[name], Within(absl::StrCat(path, ": array ", Quoted(name)),
                                               ReadMember(archive, index)));
  }
  return arrays;
}

absl::Status WriteNpz(const NamedTensors& arrays, AtomicFile& file) {
  zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  const absl::Cleanup freer = [buffer] { zip_source_free(buffer); };
  zip_t* archive = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  if (archive == nullptr) return Bug("cannot start an archive in memory");
  zip_source_keep(buffer);  // it must outlive the archive

  std::deque<std::string> members;  // libzip reads them when the archive is closed
  bool added = true;
  for (const auto& [name, tensor] : arrays) {
    added = added && AddMember(archive, name, members.emplace_back(SerializeNpy(tensor)));
  }
  if (!added || zip_close(archive) != 0) {
    const absl::Status failure = Bug("cannot build the archive: ", zip_strerror(archive));
    zip_discard(archive);
    return failure;
  }
  std::string bytes;
  if (zip_source_open(buffer) != 0 ||
      !ReadAll([&](char* to, size_t size) { return zip_source_read(buffer, to, size); }, bytes)) {
    return Bug("cannot read back the archive");
  }
  return file.Append(bytes);
}

}  // namespace qconv
