#include "converter/formats/aimet/encodings_json.h"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converter/base/limits.h"
#include "converter/base/text.h"
#include "re2/re2.h"
#include "simdjson.h"

namespace qconv {
namespace {

namespace json = simdjson::ondemand;

constexpr auto kInformativeKeys =
    std::to_array<std::string_view>({"version", "producer", "quantizer_args", "excluded_layers"});

char FirstCharacter(json::value& value) {
  const std::string_view token = value.raw_json_token();
  return token.empty() ? '\0' : token.front();
}

absl::Status ReadField(json::value value, int depth, JsonField& field) {
  const char first = FirstCharacter(value);
  if (first == '{') return BadInput("an object stands where a number should");
  if (first == '[') {
    if (depth >= kMostNesting)
      return BadInput("it is nested too deeply: the limit is ", kMostNesting);
    const bool is_first = std::ssize(field.sizes) == depth;
    if (is_first) field.sizes.push_back(0);
    int64_t count = 0;
    for (json::value item : value.get_array()) {
      ABSL_RETURN_IF_ERROR(ReadField(item, depth + 1, field));
      ++count;
    }
    if (is_first) field.sizes[depth] = count;
    return count == field.sizes[depth] ? absl::OkStatus() : BadInput("its lists differ in length");
  }
  // Read from the token, because Python writes NaN and Infinity, which deserve a precise error.
  const std::string_view token = first == '"' ? value.get_string().value()
                                              : absl::StripAsciiWhitespace(value.raw_json_token());
  double number = 0;
  const bool numeric = absl::SimpleAtod(token, &number);
  if (numeric) field.numbers.push_back(number);
  if (depth == 0 && token != "null") field.text = token;
  const bool word = first == '"' || token == "true" || token == "false" || token == "null";
  if (!numeric && (depth > 0 || !word)) return BadInput(Quoted(token), " is not a number");
  return absl::OkStatus();
}

absl::Status ReadFields(json::value object, const std::string& prefix, JsonRecord& record) {
  for (auto member : object.get_object()) {
    const std::string key = absl::StrCat(prefix, member.unescaped_key().value());
    json::value value = member.value();
    JsonField field;
    if (FirstCharacter(value) != '{') {
      ABSL_RETURN_IF_ERROR(Within(Quoted(key), ReadField(value, 0, field)));
      if (field.text.empty() && field.sizes.empty()) continue;
    } else if (key == "y_scale") {
      ABSL_RETURN_IF_ERROR(ReadFields(value, "y_scale.", record));
    }
    if (!record.emplace(key, std::move(field)).second)
      return BadInput(Quoted(key), " is given twice");
  }
  return absl::OkStatus();
}

absl::StatusOr<JsonRecord> ReadRecord(json::value value) {
  if (FirstCharacter(value) != '{') return BadInput("an entry must be a JSON object");
  JsonRecord record;
  ABSL_RETURN_IF_ERROR(ReadFields(value, "", record));
  return record;
}

// Returns whether there were any. Strings are matched too, and kept, so that none is cut into.
bool RemoveCommentsAndTrailingCommas(std::string& json) {
  constexpr std::string_view kString = R"(("(?:[^"\\]|\\.)*"?))";
  static const RE2 sign(R"(#|/[/*]|,\s*[]}])", RE2::Latin1);
  static const RE2 comment(absl::StrCat(kString, R"(|(?:#|//).*|(?s)/\*.*?(?:\*/|$))"),
                           RE2::Latin1);
  static const RE2 comma(absl::StrCat(kString, R"(|,(\s*[]}]))"), RE2::Latin1);
  // A file that a program wrote is large, and has no sign of either.
  if (!RE2::PartialMatch(json, sign)) return false;
  const size_t size = json.size();
  RE2::GlobalReplace(&json, comment, R"(\1)");
  RE2::GlobalReplace(&json, comma, R"(\1\2)");
  return json.size() < size;
}

absl::Status NotJson(std::string_view text) {
  if (text.starts_with('\x08'))
    return BadInput("this is an ONNX model, not JSON; are --in and --encodings swapped?");
  const std::string_view key =
      absl::StripLeadingAsciiWhitespace(absl::StripPrefix(text, "---")).substr(0, 32);
  const auto starts_yaml = [&](std::string_view section) {
    return key.starts_with(absl::StrCat(section, ":"));
  };
  if (std::ranges::any_of(kInformativeKeys, starts_yaml) || starts_yaml("activation_encodings") ||
      starts_yaml("param_encodings")) {
    return BadInput("this is the YAML copy of an encodings file; ", kGiveTheTwin);
  }
  return BadInput("this is not JSON; give the .encodings file that AIMET exported");
}

class FileWalker {
 public:
  FileWalker(JsonNotes& notes, const std::function<absl::Status(const JsonEntry&)>& visit)
      : notes_(notes), visit_(visit) {}

  const std::string& place() const { return place_; }

  absl::Status Walk(json::value root) {
    // AdaRound writes the parameters alone, as a list or a map, with no wrapper.
    if (FirstCharacter(root) == '[') return WalkSection(root, Section::kParameters);
    absl::flat_hash_set<std::string> keys;
    for (auto member : root.get_object()) {
      const std::string key(member.unescaped_key().value());
      place_ = Quoted(key);
      // Other readers would drop the first.
      if (!keys.insert(key).second) return BadInput("this key is given twice; merge the two");
      json::value value = member.value();
      if (key == "activation_encodings") {
        ABSL_RETURN_IF_ERROR(WalkSection(value, Section::kActivations));
      } else if (key == "param_encodings") {
        ABSL_RETURN_IF_ERROR(WalkSection(value, Section::kParameters));
      } else if (key == "encodings") {
        ABSL_RETURN_IF_ERROR(WalkSection(value, Section::kUnsplit));
      } else if (key == "producer") {
        ReadProducer(value);
      } else if (!absl::c_linear_search(kInformativeKeys, key)) {
        ABSL_RETURN_IF_ERROR(WalkUnknown(key, value));
      }
    }
    return absl::OkStatus();
  }

 private:
  void ReadProducer(json::value producer) {
    if (FirstCharacter(producer) != '{') return;
    for (auto member : producer.get_object()) {
      const std::string key(member.unescaped_key().value());
      std::string_view text;
      if (member.value().get(text) != simdjson::SUCCESS) continue;
      if (key == kPairMarkMember) notes_.pair_mark = text;
      if (key == "package") notes_.is_from_torch = text.ends_with("torch");
    }
  }

  static absl::Status ReadRecords(json::value value, JsonEntry& entry) {
    if (FirstCharacter(value) != '[') {
      ABSL_ASSIGN_OR_RETURN(entry.records.emplace_back(), ReadRecord(value));
      return absl::OkStatus();
    }
    for (json::value item : value.get_array()) {
      ABSL_ASSIGN_OR_RETURN(entry.records.emplace_back(), ReadRecord(item));
    }
    return entry.records.empty() ? BadInput("its list is empty; remove the entry")
                                 : absl::OkStatus();
  }

  absl::Status WalkSection(json::value section, Section kind) {
    if (FirstCharacter(section) == '{') {
      for (auto member : section.get_object()) {
        JsonEntry entry{std::string(member.unescaped_key().value()), kind};
        place_ = absl::StrCat("entry ", Quoted(entry.name));
        ABSL_RETURN_IF_ERROR(ReadRecords(member.value(), entry));
        ABSL_RETURN_IF_ERROR(visit_(entry));
      }
      return absl::OkStatus();
    }
    const std::string section_place = place_;
    int count = 0;
    for (json::value item : section.get_array()) {
      place_ = absl::StrCat("entry ", ++count, " of ", section_place);
      JsonEntry entry{.section = kind};
      ABSL_ASSIGN_OR_RETURN(entry.records.emplace_back(), ReadRecord(item));
      entry.name = entry.records[0]["name"].text;
      if (entry.name.empty()) return BadInput("it has no name");
      place_ = absl::StrCat("entry ", Quoted(entry.name));
      ABSL_RETURN_IF_ERROR(visit_(entry));
    }
    return absl::OkStatus();
  }

  // In a map from names to entries, and not in one of settings, the members are lists or objects.
  static bool HoldsEntries(json::value section) {
    if (FirstCharacter(section) != '{') return false;
    for (auto member : section.get_object()) {
      json::value value = member.value();
      if (FirstCharacter(value) == '[' || FirstCharacter(value) == '{') return true;
    }
    return false;
  }

  absl::Status WalkUnknown(const std::string& key, json::value value) {
    const bool is_list = FirstCharacter(value) == '[';
    JsonEntry entry{key, Section::kParameters};
    if (is_list && ReadRecords(value, entry).ok() && entry.records[0].contains("bitwidth"))
      return visit_(entry);
    if (is_list ? !entry.records.empty() && entry.records[0].contains("name") : HoldsEntries(value))
      notes_.unread_entries = key;
    notes_.diagnostics.push_back(
        {Code::kUnknownField, "",
         absl::StrCat("the section ", Quoted(key), " of the encodings file was not read"),
         "if it holds entries, move them to activation_encodings or param_encodings"});
    return absl::OkStatus();
  }

  JsonNotes& notes_;
  const std::function<absl::Status(const JsonEntry&)>& visit_;
  std::string place_ = "the top level";
};

}  // namespace

absl::Status ForEachJsonEntry(std::string text, JsonNotes& notes,
                              const std::function<absl::Status(const JsonEntry&)>& visit) {
  notes.is_plain_json = !RemoveCommentsAndTrailingCommas(text);
  const std::string_view start = absl::StripLeadingAsciiWhitespace(text);
  if (!start.starts_with('{') && !start.starts_with('[')) return NotJson(start);
  const size_t size = text.size();
  text.append(simdjson::SIMDJSON_PADDING, ' ');
  const simdjson::padded_string_view padded(text.data(), size, text.size());
  json::parser parser;
  FileWalker walker(notes, visit);
  try {
    json::document document = parser.iterate(padded);
    const absl::Status status = walker.Walk(document.get_value());
    if (!status.ok()) return Within(walker.place(), status);
    return document.at_end() ? absl::OkStatus()
                             : BadInput("there is text after the JSON; remove it");
  } catch (const simdjson::simdjson_error& error) {
    return BadInput("not valid JSON at or after ", walker.place(), " (", error.what(),
                    "); export or copy the file again");
  }
}

}  // namespace qconv
