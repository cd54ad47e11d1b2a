#include "converter/formats/sdk/raw_folder.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "re2/re2.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

// As the SDK's converter spells a name, between underscores, so that `x` is not found in `box`.
std::string AsWords(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return absl::ascii_isascii(c) && !absl::ascii_isalnum(c); }, '_');
  return absl::StrCat("_", text, "_");
}

// With each number padded to one length, so that text sorts as its numbers do.
std::string NaturalKey(std::string path) {
  static const RE2 number(R"(\d+)", RE2::Latin1);
  static const RE2 excess(R"(0*(\d{20}))", RE2::Latin1);
  RE2::GlobalReplace(&path, number, R"(00000000000000000000\0)");
  RE2::GlobalReplace(&path, excess, R"(\1)");
  return path;
}

absl::StatusOr<std::vector<fs::path>> RawFilesIn(const std::string& folder) {
  std::vector<std::pair<std::string, fs::path>> keyed;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      const std::string extension = absl::AsciiStrToLower(entry.path().extension().string());
      const bool is_hidden = entry.path().filename().string().starts_with('.');
      if (entry.is_regular_file() && !is_hidden && (extension == ".raw" || extension == ".bin"))
        keyed.emplace_back(NaturalKey(entry.path()), entry.path());
    }
  } catch (const fs::filesystem_error& error) {
    return BadInput("cannot read the folder: ", error.code().message());
  }
  if (keyed.empty())
    return BadInput("this folder holds no .raw file; name one that does, or a file of samples");
  std::ranges::sort(keyed);
  std::vector<fs::path> files;
  files.reserve(keyed.size());
  for (const auto& [key, path] : keyed) files.push_back(path);
  return files;
}

// Of `ids` and `input_ids`, the longer name is the one that is meant.
absl::StatusOr<size_t> InputOf(const fs::path& relative, const std::vector<std::string>& inputs) {
  if (inputs.size() == 1) return 0;
  const std::string words = AsWords(fs::path(relative).replace_extension());
  std::vector<size_t> named;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (absl::StrContains(words, AsWords(inputs[i]))) named.push_back(i);
  }
  std::ranges::sort(named, std::greater<>(), [&](size_t i) { return inputs[i].size(); });
  const auto is_inside_first = [&](size_t i) {
    return absl::StrContains(inputs[named[0]], inputs[i]);
  };
  if (!named.empty() && std::ranges::all_of(named, is_inside_first)) return named[0];
  return BadInput("it is ambiguous which input ", Quoted(relative.string()), " is for; put one of ",
                  absl::StrJoin(inputs, ", "), " in each path, or give an input list");
}

}  // namespace

absl::StatusOr<std::vector<ListedSample>> ListRawFolder(const std::string& folder,
                                                        const std::vector<std::string>& inputs) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<fs::path> files, RawFilesIn(folder));
  std::vector<std::vector<std::string>> by_input(inputs.size());
  for (const fs::path& file : files) {
    ABSL_ASSIGN_OR_RETURN(const size_t input, InputOf(file.lexically_relative(folder), inputs));
    by_input[input].push_back(file);
  }
  std::vector<ListedSample> samples(by_input[0].size());
  for (size_t input = 0; input < inputs.size(); ++input) {
    if (by_input[input].size() != samples.size()) {
      return BadInput("it has ", Counted(std::ssize(by_input[input]), "file"), " for ",
                      Quoted(inputs[input]), ", and ", samples.size(), " for ", Quoted(inputs[0]),
                      "; give every input the same number");
    }
    for (size_t i = 0; i < samples.size(); ++i) samples[i].paths.push_back(by_input[input][i]);
  }
  return samples;
}

}  // namespace qconv
