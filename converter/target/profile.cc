#include "converter/target/profile.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/embedded.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text.h"
#include "converter/base/yaml.h"

namespace qconv {
namespace {

constexpr int kProfileVersion = 1;

absl::StatusOr<std::vector<CodeType>> ReadTypes(const Yaml& parent, std::string_view key) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names, parent.Texts(key));
  std::vector<CodeType> types;
  for (const std::string& name : names) {
    const std::optional<CodeType> type = CodeType::Named(name);
    if (!type) {
      return parent.Find(key)->Error(absl::StrCat(Quoted(name), " is not a type such as uint8"));
    }
    types.push_back(*type);
  }
  return types;
}

absl::StatusOr<Encoding> ReadGrid(const Yaml& yaml) {
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys({"type", "scale", "zero_point"}));
  ABSL_ASSIGN_OR_RETURN(const std::string name, yaml.Text("type"));
  ABSL_ASSIGN_OR_RETURN(const double scale, yaml.Number("scale"));
  ABSL_ASSIGN_OR_RETURN(const double zero_point, yaml.Number("zero_point"));
  const std::optional<CodeType> type = CodeType::Named(name);
  if (!type || zero_point != std::floor(zero_point)) {
    return yaml.Error("a grid needs a type such as uint8, and a whole zero point");
  }
  absl::StatusOr<Encoding> grid =
      Encoding::PerTensor(*type, static_cast<float>(scale), std::llround(zero_point));
  return grid.ok() ? grid : yaml.Error(grid.status().message());
}

absl::StatusOr<WeightTypes> ReadWeights(const Yaml& yaml) {
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys({"per_tensor", "per_channel", "computed"}));
  WeightTypes types;
  ABSL_ASSIGN_OR_RETURN(types.per_tensor, ReadTypes(yaml, "per_tensor"));
  ABSL_ASSIGN_OR_RETURN(types.per_channel, ReadTypes(yaml, "per_channel"));
  ABSL_ASSIGN_OR_RETURN(types.computed, ReadTypes(yaml, "computed"));
  if (types.per_tensor.empty()) return yaml.Error("'per_tensor' must list a type");
  if (!std::ranges::all_of(types.per_channel, &CodeType::is_signed)) {
    return yaml.Error("'per_channel' types must be signed");
  }
  return types;
}

absl::StatusOr<Forms> ReadForms(const Yaml& fact) {
  ABSL_ASSIGN_OR_RETURN(const int otherwise, fact.Choice("otherwise", {"refused", "wrong"}));
  Forms forms{.others_run_wrongly = otherwise == 1};
  ABSL_ASSIGN_OR_RETURN(const auto items, fact.List("forms"));
  for (const Yaml& item : items) {
    if (!item.is_map()) return item.Error("a form maps attributes to their values");
    auto& form = forms.accepted.emplace_back();
    for (const Yaml& attribute : item.children()) {
      ABSL_ASSIGN_OR_RETURN(form[attribute.key()], item.Text(attribute.key()));
    }
  }
  return forms;
}

absl::Status ReadFlagsAndLimits(const Yaml& yaml, Fact& fact) {
  for (const auto& [key, flag] : {std::pair("integer", &fact.integer),
                                  {"same_grid", &fact.same_grid},
                                  {"clip_between_grids", &fact.clip_between_grids},
                                  {"one_axis_at_a_time", &fact.one_axis_at_a_time}}) {
    if (yaml.Find(key) == nullptr) continue;
    ABSL_ASSIGN_OR_RETURN(*flag, yaml.Choice(key, {"false", "true"}));
  }
  for (const auto& [key, limit] : {std::pair("max_rank", &fact.max_rank),
                                   {"max_inputs", &fact.max_inputs},
                                   {"bias_limit", &fact.bias_limit},
                                   {"min_multiplier", &fact.min_multiplier}}) {
    if (yaml.Find(key) == nullptr) continue;
    ABSL_ASSIGN_OR_RETURN(*limit, yaml.Number(key));
    if (**limit <= 0) return yaml.Find(key)->Error(absl::StrCat(Quoted(key), " must be positive"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Fact> ReadFact(const Yaml& yaml) {
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys(
      {"id", "says", "evidence", "ops", "integer", "same_grid", "clip_between_grids",
       "one_axis_at_a_time", "ties", "activation_types", "output_grid", "weights", "forms",
       "otherwise", "max_rank", "max_inputs", "bias_limit", "min_multiplier", "hazard"}));
  Fact fact;
  ABSL_ASSIGN_OR_RETURN(fact.id, yaml.Text("id"));
  ABSL_ASSIGN_OR_RETURN(fact.says, yaml.Text("says"));
  ABSL_ASSIGN_OR_RETURN(const Yaml* evidence, yaml.Get("evidence"));
  ABSL_RETURN_IF_ERROR(evidence->ExpectKeys({"level", "source"}));
  ABSL_ASSIGN_OR_RETURN(const int level,
                        evidence->Choice("level", {"documented", "observed", "assumed"}));
  fact.evidence = static_cast<Evidence>(level);
  ABSL_ASSIGN_OR_RETURN(fact.source, evidence->Text("source"));
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> ops, yaml.Texts("ops"));
  fact.ops.insert(ops.begin(), ops.end());
  ABSL_RETURN_IF_ERROR(ReadFlagsAndLimits(yaml, fact));
  if (yaml.Find("ties")) {
    ABSL_ASSIGN_OR_RETURN(const int ties, yaml.Choice("ties", {"even", "up"}));
    fact.ties = static_cast<Ties>(ties);
  }
  if (yaml.Find("activation_types")) {
    ABSL_ASSIGN_OR_RETURN(fact.activation_types, ReadTypes(yaml, "activation_types"));
  }
  if (const Yaml* grid = yaml.Find("output_grid")) {
    ABSL_ASSIGN_OR_RETURN(fact.output_grid, ReadGrid(*grid));
  }
  if (const Yaml* weights = yaml.Find("weights")) {
    ABSL_ASSIGN_OR_RETURN(fact.weights, ReadWeights(*weights));
  }
  if (yaml.Find("forms") || yaml.Find("otherwise")) {
    ABSL_ASSIGN_OR_RETURN(fact.forms, ReadForms(yaml));
  }
  if (const Yaml* hazard = yaml.Find("hazard")) {
    fact.hazard = FindHazard(hazard->text());
    if (fact.hazard == nullptr) {
      return hazard->Error(absl::StrCat("there is no hazard ", Quoted(hazard->text())));
    }
  }
  return fact;
}

}  // namespace

std::string_view NameOf(Evidence evidence) {
  constexpr std::array kNames = {"documented", "observed", "assumed"};
  return kNames.at(static_cast<size_t>(evidence));
}

absl::StatusOr<Profile> ParseProfile(std::string_view text, const std::string& file) {
  ABSL_ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Parse(text, file));
  ABSL_RETURN_IF_ERROR(yaml.ExpectVersion(kProfileVersion));
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys({"version", "target", "rules", "facts", "commands"}));
  Profile profile;
  ABSL_ASSIGN_OR_RETURN(profile.name, yaml.Text("target"));
  ABSL_ASSIGN_OR_RETURN(profile.rules, yaml.Texts("rules"));
  ABSL_ASSIGN_OR_RETURN(const auto facts, yaml.List("facts"));
  for (const Yaml& item : facts) {
    ABSL_ASSIGN_OR_RETURN(Fact fact, ReadFact(item));
    if (std::ranges::count(profile.facts, fact.id, &Fact::id) > 0) {
      return item.Error(absl::StrCat("the id ", Quoted(fact.id), " is taken"));
    }
    profile.facts.push_back(std::move(fact));
  }
  if (const Yaml* commands = yaml.Find("commands")) {
    if (!commands->is_map()) {
      return commands->Error("'commands' maps each toolchain to its commands");
    }
    for (const Yaml& toolchain : commands->children()) {
      ABSL_ASSIGN_OR_RETURN(std::vector<std::string> lines, commands->Texts(toolchain.key()));
      profile.toolchains.push_back({toolchain.key(), std::move(lines)});
    }
  }
  return profile;
}

absl::StatusOr<Profile> LoadProfile(const std::string& target) {
  if (absl::EndsWithIgnoreCase(target, ".yaml") || absl::EndsWithIgnoreCase(target, ".yml")) {
    ABSL_ASSIGN_OR_RETURN(const std::string text, Within(target, ReadTextFile(target)));
    ABSL_ASSIGN_OR_RETURN(Profile profile, ParseProfile(text, target));
    profile.file = target;
    return profile;
  }
  std::vector<std::string> names;
  for (const EmbeddedFile& file : EmbeddedFiles()) {
    if (!file.path.starts_with("schemas/targets/")) continue;
    names.push_back(std::filesystem::path(file.path).stem());
    if (names.back() == target) return ParseProfile(file.text, std::string(file.path));
  }
  return BadInput("there is no target ", Quoted(target), "; give ", absl::StrJoin(names, ", "),
                  " or a .yaml profile");
}

}  // namespace qconv
