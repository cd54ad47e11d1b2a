#include "converter/match/rule.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converter/base/embedded.h"
#include "converter/base/text.h"
#include "converter/base/yaml.h"
#include "re2/re2.h"

namespace qconv {
namespace {

constexpr int kRuleVersion = 1;

using Names = std::set<std::string>;

template <typename Function>
absl::StatusOr<Call<Function>> ReadCall(const Yaml& yaml,
                                        const std::map<std::string, Function>& functions,
                                        const Names& captures) {
  std::string name;
  std::string list;
  if (!RE2::FullMatch(yaml.text(), R"((\w+)\s*\((.*)\))", &name, &list)) {
    return yaml.Error("expected a call, such as is_scalar(two, 2)");
  }
  if (!functions.contains(name)) {
    const auto key = [](std::string* out, const auto& pair) { absl::StrAppend(out, pair.first); };
    return yaml.Error(absl::StrCat("there is no ", Quoted(name), " here, only ",
                                   absl::StrJoin(functions, ", ", key)));
  }
  Call<Function> call{yaml.text(), functions.at(name)};
  for (const std::string_view piece : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    const std::string word(absl::StripAsciiWhitespace(piece));
    double number = 0;
    if (captures.contains(word)) {
      call.arguments.emplace_back(word);
    } else if (absl::SimpleAtod(word, &number)) {
      call.arguments.emplace_back(number);
    } else {
      return yaml.Error(absl::StrCat("'match' captures no ", Quoted(word)));
    }
  }
  return call;
}

absl::StatusOr<std::vector<NodeText>> ReadNodes(const Yaml& rule, std::string_view key) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, rule.Text(key));
  absl::StatusOr<std::vector<NodeText>> nodes = ParseNodes(text);
  if (!nodes.ok()) return rule.Find(key)->Error(nodes.status().message());
  if (nodes->empty() ||
      std::ranges::any_of(*nodes, [](const NodeText& node) { return node.outputs.size() != 1; })) {
    return rule.Find(key)->Error("expected nodes with one output each");
  }
  return nodes;
}

// The names that a node reads: its inputs, and the attributes after an @.
Names ReadBy(const NodeText& node) {
  Names names(node.inputs.begin(), node.inputs.end());
  for (const auto& [attribute, name] : node.references) names.insert(name);
  names.erase("");
  return names;
}

// Every name that matching the root can bind.
Names CapturesOf(const Rule& rule) {
  Names captures = {rule.root()};
  for (std::vector<std::string> pending = {rule.root()}; !pending.empty();) {
    const auto spellings = rule.spellings.find(pending.back());
    pending.pop_back();
    if (spellings == rule.spellings.end()) continue;
    for (const NodeText& node : spellings->second) {
      for (const std::string& name : ReadBy(node)) {
        if (captures.insert(name).second) pending.push_back(name);
      }
    }
  }
  return captures;
}

absl::Status CheckNames(const Yaml& yaml, const Rule& rule, Names known) {
  if (!rule.spellings.contains(rule.root())) {
    return yaml.Find("replace")->Error(
        absl::StrCat("the last node computes ", Quoted(rule.root()), ", which 'match' does not"));
  }
  for (const auto& [name, spellings] : rule.spellings) {
    if (known.erase(name) == 0) {
      return yaml.Find("match")->Error(
          absl::StrCat(Quoted(name), " does not lead to ", Quoted(rule.root())));
    }
  }
  for (const auto& [name, call] : rule.builders) known.insert(name);
  for (const NodeText& node : rule.replacement) {
    for (const std::string& name : ReadBy(node)) {
      if (!known.contains(name)) {
        return yaml.Find("replace")->Error(absl::StrCat(
            Quoted(name), " is not an input of 'match', nor set by 'let' or an earlier node"));
      }
    }
    known.insert(node.outputs[0]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Rule> ParseRule(std::string_view text, const std::string& file,
                               const Vocabulary& vocabulary) {
  ABSL_ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Parse(text, file));
  ABSL_RETURN_IF_ERROR(yaml.ExpectVersion(kRuleVersion));
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys({"version", "rule", "why", "match", "where", "let",
                                        "replace", "wide", "mends", "class", "inner_encodings"}));
  Rule rule;
  ABSL_ASSIGN_OR_RETURN(rule.name, yaml.Text("rule"));
  ABSL_ASSIGN_OR_RETURN(rule.why, yaml.Text("why"));
  if (yaml.Find("mends")) {
    ABSL_ASSIGN_OR_RETURN(rule.mends, yaml.Text("mends"));
  }
  ABSL_ASSIGN_OR_RETURN(const int edit_class, yaml.Choice("class", {"exact", "unround"}));
  rule.edit_class = static_cast<EditClass>(edit_class);
  ABSL_ASSIGN_OR_RETURN(rule.drops_inner_encodings,
                        yaml.Choice("inner_encodings", {"refuse", "drop"}));
  ABSL_ASSIGN_OR_RETURN(const std::vector<NodeText> matched, ReadNodes(yaml, "match"));
  for (const NodeText& node : matched) rule.spellings[node.outputs[0]].push_back(node);
  ABSL_ASSIGN_OR_RETURN(rule.replacement, ReadNodes(yaml, "replace"));

  ABSL_ASSIGN_OR_RETURN(rule.wide, yaml.Texts("wide"));
  for (const std::string& name : rule.wide) {
    const auto computes = [&](const NodeText& node) { return node.outputs[0] == name; };
    if (name == rule.root() || std::ranges::none_of(rule.replacement, computes)) {
      return yaml.Find("wide")->Error(
          absl::StrCat(Quoted(name), " is not an inner value of 'replace'"));
    }
  }

  const Names captures = CapturesOf(rule);
  ABSL_ASSIGN_OR_RETURN(const auto constraints, yaml.List("where"));
  for (const Yaml& item : constraints) {
    ABSL_ASSIGN_OR_RETURN(rule.constraints.emplace_back(),
                          ReadCall(item, vocabulary.constraints, captures));
  }
  if (const Yaml* let = yaml.Find("let")) {
    if (!let->is_map()) return let->Error("'let' maps names to calls");
    for (const Yaml& item : let->children()) {
      ABSL_ASSIGN_OR_RETURN(rule.builders[item.key()],
                            ReadCall(item, vocabulary.builders, captures));
    }
  }
  ABSL_RETURN_IF_ERROR(CheckNames(yaml, rule, captures));
  return rule;
}

absl::StatusOr<std::vector<Rule>> BuiltinRules(const Vocabulary& vocabulary) {
  std::vector<Rule> rules;
  for (const EmbeddedFile& file : EmbeddedFiles()) {
    if (!file.path.starts_with("patterns/")) continue;
    ABSL_ASSIGN_OR_RETURN(rules.emplace_back(),
                          ParseRule(file.text, std::string(file.path), vocabulary));
  }
  return rules;
}

}  // namespace qconv
