#include "converter/target/catalog.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "converter/base/embedded.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text.h"
#include "converter/target/profile_reader.h"

namespace qconv {
namespace {

// The built-in files of a folder, by name.
std::map<std::string, EmbeddedFile> FilesIn(std::string_view folder) {
  std::map<std::string, EmbeddedFile> files;
  for (const EmbeddedFile& file : EmbeddedFiles()) {
    if (file.path.starts_with(folder)) files[std::filesystem::path(file.path).stem()] = file;
  }
  return files;
}

absl::StatusOr<Profile> BuiltinProfile(const std::string& name) {
  const std::map<std::string, EmbeddedFile> files = FilesIn("schemas/targets/");
  if (files.contains(name))
    return ParseProfile(files.at(name).text, std::string(files.at(name).path), BuiltinProfile);
  const auto key = [](std::string* out, const auto& pair) { absl::StrAppend(out, pair.first); };
  return BadInput("there is no target ", Quoted(name), "; give ", absl::StrJoin(files, ", ", key),
                  " or a .yaml profile");
}

absl::StatusOr<Profile> NamedProfile(const std::string& name) {
  if (!absl::EndsWithIgnoreCase(name, ".yaml") && !absl::EndsWithIgnoreCase(name, ".yml"))
    return BuiltinProfile(name);
  ABSL_ASSIGN_OR_RETURN(const std::string text, Within(name, ReadTextFile(name, kMostYamlBytes)));
  ABSL_ASSIGN_OR_RETURN(Profile profile, ParseProfile(text, name, BuiltinProfile));
  profile.file = name;
  return profile;
}

// Returns whether the profile lists the SoC.
bool ChooseSoc(Profile& profile, const std::string& soc) {
  const auto found = std::ranges::find_if(
      profile.socs, [&](const std::string& other) { return absl::EqualsIgnoreCase(soc, other); });
  if (found == profile.socs.end()) return false;
  std::rotate(profile.socs.begin(), found, found + 1);
  return true;
}

absl::StatusOr<Profile> ChipProfile(const TargetChoice& choice) {
  if (choice.soc.empty())
    return NamedProfile(choice.name.empty() ? std::string(kDefaultTarget) : choice.name);
  if (!choice.name.empty()) {
    ABSL_ASSIGN_OR_RETURN(Profile profile, NamedProfile(choice.name));
    if (ChooseSoc(profile, choice.soc)) return profile;
    return BadInput("the target ", profile.name, " has no SoC ", Quoted(choice.soc),
                    "; give either --soc or --target");
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<Profile> profiles, BuiltinProfiles());
  for (Profile& profile : profiles) {
    if (ChooseSoc(profile, choice.soc)) return profile;
  }
  return BadInput("qconv knows no SoC ", Quoted(choice.soc),
                  "; see `qconv targets`, or give its generation with --target");
}

}  // namespace

absl::StatusOr<Profile> LoadProfile(const TargetChoice& choice) {
  ABSL_ASSIGN_OR_RETURN(Profile profile, ChipProfile(choice));
  if (!choice.frontend.empty() && !absl::c_linear_search(profile.frontends, choice.frontend)) {
    return BadInput(
        "the target ", profile.name, " has no front end ", Quoted(choice.frontend), "; ",
        profile.frontends.empty() ? "leave out --frontend"
                                  : absl::StrCat("give ", absl::StrJoin(profile.frontends, ", ")));
  }
  const std::vector<std::string> wanted =
      choice.frontend.empty() ? profile.frontends : std::vector<std::string>{choice.frontend};
  if (!wanted.empty()) profile.frontend = wanted.front();
  const std::map<std::string, EmbeddedFile> files = FilesIn("schemas/frontends/");
  for (const std::string& name : wanted) {
    if (!files.contains(name)) {
      return BadInput("the target ", profile.name, " lists the front end ", Quoted(name),
                      ", which does not exist; correct its profile");
    }
    ABSL_RETURN_IF_ERROR(
        AddFrontend(files.at(name).text, std::string(files.at(name).path), profile));
  }
  return profile;
}

absl::StatusOr<std::vector<Profile>> BuiltinProfiles() {
  std::vector<Profile> profiles;
  for (const auto& [name, file] : FilesIn("schemas/targets/")) {
    ABSL_ASSIGN_OR_RETURN(profiles.emplace_back(), BuiltinProfile(name));
  }
  return profiles;
}

}  // namespace qconv
