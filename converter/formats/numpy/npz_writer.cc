#include "converter/formats/numpy/npz_writer.h"

#include <zip.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include "converter/base/text.h"
#include "converter/formats/numpy/npy.h"

namespace qconv {
namespace {

// A new archive, as libzip writes to it.
struct Sink {
  static zip_int64_t Serve(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    Sink& sink = *static_cast<Sink*>(state);
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT:
        zip_stat_init(static_cast<zip_stat_t*>(data));
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_WRITE:
        sink.status.Update(
            sink.file.WriteAt(sink.position, {static_cast<const char*>(data), length}));
        sink.position += static_cast<int64_t>(length);
        return sink.status.ok() ? static_cast<zip_int64_t>(length) : -1;
      case ZIP_SOURCE_SEEK_WRITE:
        sink.position =
            zip_source_seek_compute_offset(sink.position, ZIP_INT64_MAX, data, length, nullptr);
        return sink.position < 0 ? -1 : 0;
      case ZIP_SOURCE_TELL_WRITE:
        return sink.position;
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{.zip_err = ZIP_ER_WRITE, .sys_err = EIO};
        return zip_error_to_data(&error, data, length);
      }
      default:
        return 0;
    }
  }

  AtomicFile& file;
  int64_t position = 0;
  absl::Status status;
};

bool AddMember(zip_t* archive, const std::string& name, zip_source_t* source) {
  constexpr zip_uint16_t kFirstDosDate = (1 << 5) | 1;  // 1 January 1980
  constexpr zip_uint32_t kOrdinaryFile = 0100644U << 16;
  const zip_int64_t index =
      zip_file_add(archive, (name + ".npy").c_str(), source, ZIP_FL_ENC_GUESS);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, 0, kFirstDosDate, 0) == 0 &&
         zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, kOrdinaryFile) == 0;
}

}  // namespace

absl::StatusOr<NpzWriter> NpzWriter::Create(const std::string& path,
                                            std::optional<int64_t> samples) {
  NpzWriter writer;
  writer.samples_ = samples;
  ABSL_ASSIGN_OR_RETURN(writer.archive_, AtomicFile::Create(path));
  ABSL_ASSIGN_OR_RETURN(writer.spool_, AtomicFile::Create(path));
  return writer;
}

absl::Status NpzWriter::Append(const std::string& name, const Tensor& sample) {
  const Tensor stored = InNumpyType(sample);
  if (!members_.contains(name)) {
    Shape shape = stored.shape();
    if (samples_) shape.insert(shape.begin(), *samples_);
    const std::string header = NpyHeader(stored.dtype(), shape);
    ABSL_RETURN_IF_ERROR(spool_->WriteAt(spool_size_, header));
    members_[name] = {stored.dtype(), stored.shape(), spool_size_,
                      spool_size_ + std::ssize(header)};
    spool_size_ += std::ssize(header) + samples_.value_or(1) * std::ssize(stored.bytes());
  }
  Member& member = members_.at(name);
  if (stored.shape() != member.sample_shape || stored.dtype() != member.dtype) {
    return Unsupported("results of the shapes ", ToString(member.sample_shape), " and ",
                       ToString(stored.shape()), " cannot be stacked");
  }
  ABSL_RETURN_IF_ERROR(spool_->WriteAt(member.filled_to, stored.bytes()));
  member.filled_to += std::ssize(stored.bytes());
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<AtomicFile>> NpzWriter::Finish() && {
  Sink sink{*archive_};
  zip_source_t* target = zip_source_function_create(Sink::Serve, &sink, nullptr);
  zip_t* archive = zip_open_from_source(target, ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  if (archive == nullptr) {
    zip_source_free(target);
    return Bug("cannot start an archive");
  }
  bool added = true;
  for (const auto& [name, member] : members_) {
    added = added && AddMember(archive, name,
                               zip_source_file(archive, spool_->draft_path().c_str(), member.begin,
                                               member.filled_to - member.begin));
  }
  if (added && zip_close(archive) == 0) return std::move(archive_);
  sink.status.Update(Bug("cannot build the archive: ", zip_strerror(archive)));
  zip_discard(archive);
  return sink.status;
}

absl::StatusOr<std::unique_ptr<AtomicFile>> DraftNpz(
    const std::string& path, const std::vector<std::string>& names,
    const std::vector<std::vector<Tensor>>& samples) {
  ABSL_ASSIGN_OR_RETURN(NpzWriter writer, NpzWriter::Create(path, std::ssize(samples)));
  for (const std::vector<Tensor>& sample : samples) {
    for (size_t i = 0; i < names.size(); ++i)
      ABSL_RETURN_IF_ERROR(Within(Quoted(names[i]), writer.Append(names[i], sample[i])));
  }
  return std::move(writer).Finish();
}

}  // namespace qconv
