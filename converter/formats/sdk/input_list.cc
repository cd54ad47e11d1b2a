#include "converter/formats/sdk/input_list.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kBlanks = " \t";

std::string Unquoted(std::string_view path) {
  path = absl::StripAsciiWhitespace(path);
  const bool quoted = path.size() > 1 && path.front() == '"' && path.back() == '"';
  return std::string(quoted ? path.substr(1, path.size() - 2) : path);
}

// Splits "path name" before the longest name of an input, since both may hold blanks.
std::pair<std::string_view, std::string_view> SplitOffName(std::string_view text,
                                                           const ListedInputs& inputs) {
  size_t blank = text.find_first_of(kBlanks);
  while (blank != std::string_view::npos && !inputs.find(text.substr(blank + 1))) {
    blank = text.find_first_of(kBlanks, blank + 1);
  }
  if (blank == std::string_view::npos) blank = text.find_last_of(kBlanks);
  return {text.substr(0, blank + 1), text.substr(blank + 1)};
}

absl::StatusOr<Names> NamedPaths(std::string_view line, const ListedInputs& inputs) {
  std::vector<std::string_view> parts = absl::StrSplit(line, ":=");
  for (std::string_view& part : parts) part = absl::StripAsciiWhitespace(part);
  Names paths(inputs.names.size());
  std::string_view name = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    const std::optional<size_t> input = inputs.find(name);
    if (!input) {
      return BadInput(Quoted(name), " is not an input; the model takes ",
                      absl::StrJoin(inputs.names, ", "));
    }
    if (!paths[*input].empty()) return BadInput("the input ", Quoted(name), " is given twice");
    std::string_view path = parts[i];
    if (i + 1 < parts.size()) std::tie(path, name) = SplitOffName(parts[i], inputs);
    paths[*input] = Unquoted(path);
  }
  if (const auto missing = std::ranges::find(paths, ""); missing != paths.end()) {
    return BadInput("there is no file for the input ",
                    Quoted(inputs.names[missing - paths.begin()]),
                    "; write name:=path for each input");
  }
  return paths;
}

absl::StatusOr<Names> PathsOf(std::string_view line, const ListedInputs& inputs) {
  if (line.find(":=") != std::string_view::npos) return NamedPaths(line, inputs);
  if (inputs.names.size() == 1) return Names{Unquoted(line)};
  Names paths = absl::StrSplit(line, absl::ByAnyChar(kBlanks), absl::SkipEmpty());
  if (paths.size() != inputs.names.size()) {
    return BadInput("it names ", Counted(std::ssize(paths), "file"), ", but the model takes ",
                    Counted(std::ssize(inputs.names), "input"), "; write name:=path for each");
  }
  std::ranges::transform(paths, paths.begin(), Unquoted);
  return paths;
}

}  // namespace

absl::StatusOr<std::vector<ListedSample>> ParseInputList(std::string_view text,
                                                         const ListedInputs& inputs) {
  std::vector<ListedSample> samples;
  int number = 0;
  for (const std::string_view raw : absl::StrSplit(text, '\n')) {
    ++number;
    const std::string_view line = absl::StripAsciiWhitespace(raw);
    if (line.empty() || line.front() == '#' || line.front() == '%') continue;
    ABSL_ASSIGN_OR_RETURN(Names paths,
                          Within(absl::StrCat("line ", number), PathsOf(line, inputs)));
    samples.push_back({number, std::move(paths)});
  }
  if (samples.empty()) return BadInput("it lists no samples; give each a line with its raw files");
  return samples;
}

}  // namespace qconv
