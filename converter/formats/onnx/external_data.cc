#include "converter/formats/onnx/external_data.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/wire.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

bool IsInside(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

}  // namespace

ExternalData::ExternalData(std::string model_path, std::shared_ptr<const MappedFile> model,
                           DataDrafts drafts)
    : model_path_(std::move(model_path)),
      drafts_(std::move(drafts)),
      files_{{std::string(kSameFile), std::move(model)}} {}

absl::StatusOr<std::shared_ptr<const MappedFile>> ExternalData::Open(const std::string& location) {
  if (const auto found = files_.find(location); found != files_.end()) return found->second;
  const std::string place = absl::StrCat("its external data file ", Quoted(location));

  if (const auto draft = drafts_.find(location); draft != drafts_.end()) {
    ABSL_ASSIGN_OR_RETURN(files_[location], Within(place, MappedFile::Open(draft->second)));
    return files_[location];
  }
  std::error_code error;
  const fs::path folder = fs::absolute(model_path_, error).parent_path();
  const fs::path path = fs::weakly_canonical(folder / location, error);
  // In a model hub's cache, the model and its data are both links into one other folder.
  const bool inside = IsInside(fs::weakly_canonical(folder, error), path) ||
                      path.parent_path() == fs::weakly_canonical(model_path_, error).parent_path();
  // A system call would end the name at a NUL, and so open another file than the one checked.
  if (model_path_.empty() || fs::path(location).is_absolute() || !inside ||
      absl::StrContains(location, '\0')) {
    return BadInput(place,
                    " is outside the model's folder; save the model with its data beside it");
  }
  ABSL_ASSIGN_OR_RETURN(files_[location], Within(place, MappedFile::Open(path)));
  paths_.push_back(path);
  return files_[location];
}

}  // namespace qconv
