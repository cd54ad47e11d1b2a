#include "converter/formats/data_file.h"

#include <filesystem>
#include <utility>

#include "absl/crc/crc32c.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "converter/base/status.h"
#include "converter/tensor/buffer.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

std::string DataPath(const std::string& model_path, uint32_t checksum) {
  return absl::StrFormat("%s.%08x.data", model_path, checksum);
}

}  // namespace

absl::StatusOr<DataFileWriter> DataFileWriter::Create(const std::string& model_path) {
  DataFileWriter writer;
  writer.model_path_ = model_path;
  ABSL_ASSIGN_OR_RETURN(writer.file_, AtomicFile::Create(DataPath(model_path, 0)));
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

std::vector<std::string> DataFilesOf(const std::string& model_path) {
  const std::string model = fs::path(model_path).filename();
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator item(fs::absolute(model_path, error).parent_path(), error);
       !error && item != fs::directory_iterator(); item.increment(error)) {
    const fs::path name = item->path().filename();
    const std::string digits = name.stem().extension();
    uint32_t checksum = 0;
    if (!digits.empty() && absl::SimpleHexAtoi(digits.substr(1), &checksum) &&
        name == DataPath(model, checksum))
      paths.push_back(item->path());
  }
  return paths;
}

}  // namespace qconv
