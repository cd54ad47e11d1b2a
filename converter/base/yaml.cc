#include "converter/base/yaml.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converter/base/limits.h"
#include "converter/base/text.h"
#include "yaml-cpp/eventhandler.h"
#include "yaml-cpp/yaml.h"

namespace qconv {

// Builds our tree from yaml-cpp's events. A fault is thrown, since nothing else stops the parser.
class YamlBuilder : public YAML::EventHandler {
 public:
  static absl::StatusOr<Yaml> Parse(const std::string& text, const std::string& file) {
    YamlBuilder builder(file);
    try {
      std::istringstream stream(text);
      YAML::Parser parser(stream);
      if (!parser.HandleNextDocument(builder) || !builder.root_)
        return BadInput(file, ": expected one YAML document, found 0");
      parser.HandleNextDocument(builder);
      return *std::move(builder.root_);
    } catch (const Refusal& refusal) {
      return BadInput(refusal.what());
    } catch (const YAML::Exception& error) {
      return BadInput(builder.PlaceOf(error.mark), ": not valid YAML: ", error.msg);
    }
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (root_) Refuse(PlaceOf(mark), "expected one YAML document, found more");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    OnScalar(mark, "", anchor, "");
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    Open(mark, Yaml::Kind::kScalar, anchor);
    open_.back().node.text_ = text;
    Close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) Refuse(PlaceOf(mark), "an alias stands inside its own anchor");
    Charge(found->second, std::ssize(open_), PlaceOf(mark));
    Attach(found->second);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(mark, Yaml::Kind::kList, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(mark, Yaml::Kind::kMap, anchor);
  }
  void OnMapEnd() override { Close(); }

 private:
  struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  struct Unfinished {
    Yaml node;
    YAML::anchor_t anchor;
    std::optional<Yaml> key;  // of the member that comes next
    absl::flat_hash_set<std::string> keys;
  };

  explicit YamlBuilder(std::string file) : file_(std::move(file)) {}

  [[noreturn]] static void Refuse(std::string_view place, std::string_view cause) {
    throw Refusal(absl::StrCat(place, ": ", cause));
  }

  static void CheckDepth(int64_t depth, std::string_view place) {
    if (depth > kMostNesting)
      Refuse(place, absl::StrCat("it is nested more than ", kMostNesting, " deep"));
  }

  std::string PlaceOf(const YAML::Mark& mark) const {
    return absl::StrCat(file_, ":", std::max(mark.line, 0) + 1);
  }

  // Aliases can make a small file endless.
  void Charge(const Yaml& copy, int64_t depth, const std::string& place) {
    CheckDepth(depth, place);
    copied_bytes_ += sizeof(Yaml) + copy.text_.size() + copy.key_.size();
    if (copied_bytes_ > kMostAliasedBytes)
      Refuse(place, "its aliases expand too far; write the items out");
    for (const Yaml& child : copy.children_) Charge(child, depth + 1, place);
  }

  void Open(const YAML::Mark& mark, Yaml::Kind kind, YAML::anchor_t anchor) {
    Yaml node;
    node.kind_ = kind;
    node.place_ = PlaceOf(mark);
    CheckDepth(std::ssize(open_), node.place_);
    open_.push_back({std::move(node), anchor});
  }

  void Close() {
    Unfinished last = std::move(open_.back());
    open_.pop_back();
    if (last.anchor != YAML::NullAnchor) {
      Charge(last.node, 0, last.node.place_);
      anchored_[last.anchor] = last.node;
    }
    Attach(std::move(last.node));
  }

  void Attach(Yaml node) {
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Unfinished& parent = open_.back();
    if (parent.node.is_map() && !parent.key) {
      if (!parent.keys.insert(node.text_).second)
        Refuse(node.place_, absl::StrCat("the key ", Quoted(node.text_), " is given twice"));
      parent.key = std::move(node);
      return;
    }
    if (std::optional<Yaml> key = std::exchange(parent.key, std::nullopt)) {
      node.key_ = std::move(key->text_);
      node.place_ = std::move(key->place_);
    }
    parent.node.children_.push_back(std::move(node));
  }

  std::string file_;
  std::vector<Unfinished> open_;
  std::map<YAML::anchor_t, Yaml> anchored_;
  std::optional<Yaml> root_;
  size_t copied_bytes_ = 0;
};

namespace {

// yaml-cpp reads all the brackets of a line before it reports the first. Some may be mere text,
// hence the margin.
bool OpensTooManyBrackets(std::string_view text) {
  constexpr int kMargin = 100;
  int depth = 0;
  return std::ranges::any_of(text, [&depth](char c) {
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && depth > 0) --depth;
    return depth > kMargin * kMostNesting;
  });
}

// What stands before a line's text. YAML forbids a tab there, and editors put them there.
std::string_view Indentation(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t-"));
}

std::string WithoutIndentingTabs(std::string_view line, size_t width) {
  std::string spaced;
  for (const char c : Indentation(line))
    spaced.append(c == '\t' ? width - spaced.size() % width : 1, c == '\t' ? ' ' : c);
  return absl::StrCat(spaced, line.substr(Indentation(line).size()));
}

// The width at which the lines' texts start in the fewest columns, while a line that opens a block
// still has the next one to its right.
size_t TabWidth(const std::vector<std::string_view>& lines) {
  return std::ranges::min({4U, 2U, 8U}, {}, [&](size_t width) {
    std::set<size_t> columns;
    size_t empty_blocks = 0;
    size_t least = 0;
    for (const std::string_view line : lines) {
      const std::string_view text = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
      if (text.empty()) continue;
      const size_t column = WithoutIndentingTabs(Indentation(line), width).size();
      columns.insert(column);
      empty_blocks += static_cast<int>(column < least);
      least = absl::StrContains(":|>", text.back()) ? column + 1 : 0;
    }
    return std::pair(empty_blocks, columns.size());
  });
}

}  // namespace

absl::StatusOr<Yaml> Yaml::Parse(std::string_view text, const std::string& file) {
  if (OpensTooManyBrackets(text))
    return BadInput(file, ": it is nested more than ", kMostNesting, " deep");
  if (!absl::StrContains(text, '\t')) return YamlBuilder::Parse(std::string(text), file);
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  const size_t width = TabWidth(lines);
  const auto append_spaced = [width](std::string* all, std::string_view line) {
    *all += WithoutIndentingTabs(line, width);
  };
  const bool is_mixed = absl::StrContains(text, "\n\t") && absl::StrContains(text, "\n ");
  return YamlBuilder::Parse(
      absl::StrJoin(lines, "\n", append_spaced),
      is_mixed ? absl::StrCat(file, " (it mixes tabs and spaces; a tab's width was taken as ",
                              width, ")")
               : file);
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
