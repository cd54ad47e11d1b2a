#include "converter/formats/onnx/data_file.h"

#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/strings/str_format.h"
#include "converter/base/status.h"
#include "converter/tensor/buffer.h"

namespace qconv {
namespace {

std::string DataPath(const std::string& model_path, uint32_t checksum) {
  return absl::StrFormat("%s.%08x.data", model_path, checksum);
}

}  // namespace

absl::StatusOr<DataFileWriter> DataFileWriter::Create(const std::string& model_path) {
  DataFileWriter writer;
  writer.model_path_ = model_path;
  ABSL_ASSIGN_OR_RETURN(writer.file_,
                        AtomicFile::Create(DataPath(model_path, 0), /*like=*/model_path));
  return writer;
}

absl::StatusOr<int64_t> DataFileWriter::Append(std::string_view payload) {
  constexpr size_t kPage = 4096;
  const size_t alignment = payload.size() >= 16 * kPage ? kPage : kCacheLine;
  const std::string padding((alignment - file_->size() % alignment) % alignment, '\0');
  for (const std::string_view part : {std::string_view(padding), payload}) {
    ABSL_RETURN_IF_ERROR(file_->Append(part));
    checksum_ = static_cast<uint32_t>(absl::ExtendCrc32c(absl::crc32c_t{checksum_}, part));
  }
  return file_->size() - std::ssize(payload);
}

std::unique_ptr<AtomicFile> DataFileWriter::Finish() && {
  file_->Rename(DataPath(model_path_, checksum_));
  return std::move(file_);
}

}  // namespace qconv
