#include "converter/driver/report_files.h"

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/match.h"

namespace qconv {

absl::StatusOr<ReportFiles> ReportFiles::Create(const std::vector<std::string>& paths,
                                                const std::vector<std::string>& others,
                                                Kinds kinds) {
  ABSL_RETURN_IF_ERROR(CheckNoOverwrite(paths, others));
  ReportFiles files;
  for (const std::string& path : paths) {
    const bool is_page =
        absl::EndsWithIgnoreCase(path, ".html") || absl::EndsWithIgnoreCase(path, ".htm");
    if (is_page && kinds == Kinds::kJson) {
      return BadInput(path,
                      ": only a conversion, check and compare write a page; name a .json file");
    }
    auto& drafts = is_page ? files.pages_ : files.json_;
    ABSL_ASSIGN_OR_RETURN(drafts.emplace_back(), AtomicFile::Create(path));
  }
  return files;
}

absl::Status ReportFiles::Write(const std::function<std::string()>& json,
                                const std::function<std::string()>& page) {
  for (const auto& file : json_) ABSL_RETURN_IF_ERROR(file->Append(json()));
  for (const auto& file : pages_) ABSL_RETURN_IF_ERROR(file->Append(page()));
  return absl::OkStatus();
}

absl::Status ReportFiles::Commit() {
  for (const auto& file : json_) ABSL_RETURN_IF_ERROR(file->Commit());
  for (const auto& file : pages_) ABSL_RETURN_IF_ERROR(file->Commit());
  return absl::OkStatus();
}

}  // namespace qconv
