#include "converter/driver/model_folder.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

// Empty if there is none.
absl::StatusOr<std::string> OnlyFile(const std::string& folder, std::string_view suffix,
                                     std::string_view flag) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator item(folder, error); !error && item != fs::directory_iterator();
       item.increment(error)) {
    const std::string name = item->path().filename();
    // macOS leaves a hidden twin of each file, and AIMET one of the encodings and one of the model.
    const bool is_twin = name.starts_with('.') || name.starts_with("temp_onnx_model_with_") ||
                         absl::EndsWithIgnoreCase(name, "_torch.encodings");
    if (absl::EndsWithIgnoreCase(name, suffix) && !is_twin) names.push_back(name);
  }
  if (error) return BadInput(folder, ": cannot list this folder: ", error.message());
  if (names.size() <= 1) return names.empty() ? "" : (fs::path(folder) / names[0]).string();
  std::ranges::sort(names);
  return BadInput(folder, ": this folder holds ", absl::StrJoin(names, ", "), "; name one with ",
                  flag);
}

}  // namespace

absl::Status LookIntoFolder(InputFiles& files) {
  const std::string folder = files.model;
  if (std::error_code error; !fs::is_directory(folder, error)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(files.model, OnlyFile(folder, ".onnx", "--in"));
  if (files.model.empty())
    return BadInput(folder, ": this is a folder with no .onnx file; name a model");
  if (files.encodings.empty()) {
    ABSL_ASSIGN_OR_RETURN(files.encodings, OnlyFile(folder, ".encodings", "--encodings"));
  }
  return absl::OkStatus();
}

}  // namespace qconv
