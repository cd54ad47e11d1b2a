#include "converter/driver/next_commands.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

int WidestActivation(const Graph& graph) {
  int bits = 8;
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    if (!value.constant && value.encoding()) bits = std::max(bits, value.encoding()->type().bits);
  }
  return bits;
}

}  // namespace

std::vector<Toolchain> NextCommands(const Profile& profile, const Graph& graph,
                                    const std::string& path, OutputFormat format) {
  const std::string model = path.starts_with('-') ? "./" + path : path;  // or it would be a flag
  const std::string bits = absl::StrCat(WidestActivation(graph));
  const std::string soc =
      profile.socs.empty() ? "SOC" : absl::AsciiStrToLower(profile.socs.front());
  std::vector<Toolchain> toolchains = profile.toolchains;
  for (Toolchain& toolchain : toolchains) {
    if (format == OutputFormat::kOverrides) toolchain.commands = toolchain.overrides_commands;
  }
  std::erase_if(toolchains, [](const Toolchain& toolchain) { return toolchain.commands.empty(); });
  for (Toolchain& toolchain : toolchains) {
    for (std::string& command : toolchain.commands) {
      std::vector<std::string> words = absl::StrSplit(command, ' ', absl::SkipEmpty());
      for (std::string& word : words) {
        word = ShellQuoted(absl::StrReplaceAll(word, {{"{model}", model},
                                                      {"{stem}", absl::StripSuffix(model, ".onnx")},
                                                      {"{bits}", bits},
                                                      {"{soc}", soc}}));
      }
      command = absl::StrJoin(words, " ");
    }
  }
  return toolchains;
}

}  // namespace qconv
