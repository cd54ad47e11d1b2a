#ifndef QCONV_MATCH_RULE_H_
#define QCONV_MATCH_RULE_H_

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "converter/base/status.h"
#include "converter/formats/onnx/node_syntax.h"
#include "converter/match/vocabulary.h"
#include "converter/rewrite/journal.h"

namespace qconv {

// `name(a, b, 2)` in a rule, with the function that the name stands for.
template <typename Function>
struct Call {
  std::string text;
  Function function;
  std::vector<std::variant<std::string, double>> arguments;
};

// A rewrite written in YAML. docs/rules.md describes the language.
struct Rule {
  std::string name;
  std::string why;
  std::string mends;   // a fact: the rule applies only where a node breaks it
  std::string plugin;  // its file, unless it is built in
  EditClass edit_class = EditClass::kUnround;
  bool drops_inner_encodings = false;
  std::vector<std::string> wide;  // new values that get 16 bits, whatever the width around them
  // The ways in which each name may be computed. A name with none captures any value.
  std::map<std::string, std::vector<NodeText>> spellings;
  std::vector<Call<Condition>> constraints;
  std::map<std::string, Call<Builder>> builders;
  std::vector<NodeText> replacement;

  // The value that both the match and the replacement compute.
  const std::string& root() const { return replacement.back().outputs[0]; }
};

absl::StatusOr<Rule> ParseRule(std::string_view text, const std::string& file,
                               const Vocabulary& vocabulary);

// The rules of patterns/.
absl::StatusOr<std::vector<Rule>> BuiltinRules(const Vocabulary& vocabulary);

}  // namespace qconv

#endif  // QCONV_MATCH_RULE_H_
