#include "converter/driver/next_commands.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converter/base/text.h"
#include "converter/target/violation.h"

namespace qconv {
namespace {

using Placeholders = std::map<std::string, std::string>;

int WidestActivation(const Graph& graph) {
  int bits = 8;
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    if (!value.constant && value.encoding()) bits = std::max(bits, value.encoding()->type().bits);
  }
  return bits;
}

Placeholders PlaceholdersOf(const Profile& profile, const Graph& graph, const std::string& path) {
  const std::string model = path.starts_with('-') ? "./" + path : path;  // or it would be a flag
  const Chip* usual = profile.chips.empty() ? nullptr : profile.chips.data();
  const std::string soc = profile.soc.empty() && usual != nullptr ? usual->names[0] : profile.soc;
  std::string_view generation = usual != nullptr ? std::string_view(usual->target) : "";
  if (!absl::ConsumePrefix(&generation, "htp-") || !profile.soc.empty()) generation = "";
  return {{"{model}", model},
          {"{stem}", std::string(absl::StripSuffix(model, ".onnx"))},
          {"{bits}", absl::StrCat(WidestActivation(graph))},
          {"{outputs}", absl::StrJoin(graph.NamesOf(graph.outputs()), ",")},
          {"{soc}", absl::AsciiStrToLower(soc)},
          {"{chip}", generation.empty() ? absl::AsciiStrToLower(soc) : ""},
          {"{CHIP}", profile.soc},
          {"{generation}", std::string(generation)}};
}

// A flag goes if its value comes out empty.
std::string FilledIn(const std::string& command, const Placeholders& placeholders) {
  std::vector<std::string> words;
  for (const std::string_view word : absl::StrSplit(command, ' ', absl::SkipEmpty())) {
    const std::string text = absl::StrReplaceAll(word, placeholders);
    if (text.empty() && !words.empty() && words.back().starts_with('-')) {
      words.pop_back();
    } else {
      words.push_back(ShellQuoted(text));
    }
  }
  return absl::StrJoin(words, " ");
}

bool Reads(const Toolchain& toolchain, EncodingsVersion version) {
  return absl::c_linear_search(toolchain.overrides_versions, NameOf(version));
}

}  // namespace

std::vector<Toolchain> NextCommands(const Profile& profile, const Graph& graph,
                                    const std::string& path,
                                    std::optional<EncodingsVersion> overrides) {
  const Placeholders placeholders = PlaceholdersOf(profile, graph, path);
  std::vector<Toolchain> toolchains = profile.toolchains;
  std::erase_if(toolchains, [&](const Toolchain& toolchain) {
    return overrides ? !Reads(toolchain, *overrides) : toolchain.commands.empty();
  });
  for (Toolchain& toolchain : toolchains) {
    if (overrides) toolchain.commands = toolchain.overrides_commands;
    for (std::string& command : toolchain.commands) command = FilledIn(command, placeholders);
  }
  return toolchains;
}

Diagnostics FrontendObstacles(const Profile& profile, const Graph& graph,
                              std::optional<EncodingsVersion> overrides) {
  Diagnostics found;
  const auto chosen = std::ranges::find(profile.toolchains, profile.frontend, &Toolchain::name);
  if (chosen == profile.toolchains.end()) return found;
  if (overrides && !Reads(*chosen, *overrides)) {
    const bool reads_any = !chosen->overrides_versions.empty();
    found.push_back(
        {Code::kUnreadableForm, "",
         absl::StrCat("the front end ", profile.frontend, " reads no overrides",
                      reads_any ? absl::StrCat(" of version ", NameOf(*overrides)) : ""),
         reads_any ? "give --frontend qairt, and use QAIRT 2.37 or later"
                   : "leave out --format overrides, or choose another --frontend"});
  }
  const Fact* fact = profile.Find(&Fact::batch_of_one);
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    if (fact == nullptr || input.type.rank() < 2 || input.type.shape->front() <= 1) continue;
    found.push_back(
        {Code::kBatchAboveOne, input.name,
         absl::StrCat("this input is ", input.type.ToString(), ". ", Against(*fact).reason),
         "if the quantizer refuses it, convert with a batch of 1, or give --frontend qairt"});
    break;
  }
  return found;
}

}  // namespace qconv
