#include "converter/base/yaml.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "yaml-cpp/yaml.h"

namespace qconv {

// Copies yaml-cpp's tree into ours. Aliases can make a small file endless, hence the limits.
class YamlBuilder {
 public:
  explicit YamlBuilder(std::string file) : file_(std::move(file)) {}

  absl::StatusOr<Yaml> Build(const YAML::Node& source, int depth) {
    Yaml node;
    node.place_ = PlaceOf(source.Mark());
    if (depth > kMaxDepth || ++count_ > kMaxNodes) return node.Error("the file is nested too far");
    if (source.IsScalar()) node.text_ = source.Scalar();
    if (source.IsSequence()) node.kind_ = Yaml::Kind::kList;
    if (source.IsMap()) node.kind_ = Yaml::Kind::kMap;
    absl::flat_hash_set<std::string> keys;
    for (const auto& item : source) {
      ABSL_ASSIGN_OR_RETURN(Yaml child,
                            Build(node.is_map() ? item.second : YAML::Node(item), depth + 1));
      if (node.is_map()) {
        child.key_ = item.first.Scalar();
        child.place_ = PlaceOf(item.first.Mark());
        if (!keys.insert(child.key_).second) {
          return child.Error(absl::StrCat("the key ", Quoted(child.key_), " is given twice"));
        }
      }
      node.children_.push_back(std::move(child));
    }
    return node;
  }

  std::string PlaceOf(const YAML::Mark& mark) const {
    return absl::StrCat(file_, ":", std::max(mark.line, 0) + 1);
  }

 private:
  static constexpr int kMaxDepth = 32;
  static constexpr int kMaxNodes = 1'000'000;

  std::string file_;
  int count_ = 0;
};

absl::StatusOr<Yaml> Yaml::Parse(std::string_view text, const std::string& file) {
  YamlBuilder builder(file);
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(std::string(text));
    if (documents.size() != 1) {
      return BadInput(file, ": expected one YAML document, found ", documents.size());
    }
    return builder.Build(documents.front(), 0);
  } catch (const YAML::Exception& error) {
    return BadInput(builder.PlaceOf(error.mark), ": not valid YAML: ", error.msg);
  }
}

absl::Status Yaml::ExpectKeys(const std::vector<std::string_view>& keys) const {
  if (!is_map()) {
    return Error(absl::StrCat("expected a map with the keys ", absl::StrJoin(keys, ", ")));
  }
  for (const Yaml& member : children_) {
    if (!absl::c_linear_search(keys, member.key_)) {
      return member.Error(absl::StrCat("unknown key ", Quoted(member.key_), "; the keys are ",
                                       absl::StrJoin(keys, ", ")));
    }
  }
  return absl::OkStatus();
}

absl::Status Yaml::ExpectVersion(int newest) const {
  ABSL_ASSIGN_OR_RETURN(const double version, Number("version"));
  if (version >= 1 && version <= newest && version == std::floor(version)) return absl::OkStatus();
  return Find("version")->Error(absl::StrCat("this qconv reads versions up to ", newest, ", not ",
                                             version, "; upgrade qconv"));
}

const Yaml* Yaml::Find(std::string_view key) const {
  const auto member = std::ranges::find(children_, key, &Yaml::key_);
  return member == children_.end() ? nullptr : &*member;
}

absl::StatusOr<const Yaml*> Yaml::Get(std::string_view key) const {
  if (const Yaml* member = Find(key)) return member;
  return Error(absl::StrCat("the key ", Quoted(key), " is missing"));
}

absl::StatusOr<std::string> Yaml::Text(std::string_view key) const {
  ABSL_ASSIGN_OR_RETURN(const Yaml* member, Get(key));
  if (member->text_.empty()) return member->Error(absl::StrCat(Quoted(key), " must be text"));
  return member->text_;
}

absl::StatusOr<double> Yaml::Number(std::string_view key) const {
  ABSL_ASSIGN_OR_RETURN(const Yaml* member, Get(key));
  double number = 0;
  if (absl::SimpleAtod(member->text_, &number) && std::isfinite(number)) return number;
  return member->Error(absl::StrCat(Quoted(key), " must be a number"));
}

absl::StatusOr<int> Yaml::Choice(std::string_view key,
                                 std::initializer_list<std::string_view> choices) const {
  ABSL_ASSIGN_OR_RETURN(const Yaml* member, Get(key));
  const auto* found = std::ranges::find(choices, absl::AsciiStrToLower(member->text_));
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  return member->Error(absl::StrCat(Quoted(key), " must be one of ", absl::StrJoin(choices, ", ")));
}

absl::StatusOr<std::span<const Yaml>> Yaml::List(std::string_view key) const {
  const Yaml* member = Find(key);
  if (member == nullptr) return std::span<const Yaml>();
  if (member->kind_ != Kind::kList) {
    return member->Error(absl::StrCat(Quoted(key), " must be a list"));
  }
  return std::span<const Yaml>(member->children_);
}

absl::StatusOr<std::vector<std::string>> Yaml::Texts(std::string_view key) const {
  ABSL_ASSIGN_OR_RETURN(const auto items, List(key));
  std::vector<std::string> texts;
  for (const Yaml& item : items) {
    if (item.text_.empty()) {
      return item.Error(absl::StrCat("each item of ", Quoted(key), " must be text"));
    }
    texts.push_back(item.text_);
  }
  return texts;
}

absl::Status Yaml::Error(std::string_view message) const { return BadInput(place_, ": ", message); }

}  // namespace qconv
