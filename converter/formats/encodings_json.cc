#include "converter/formats/encodings_json.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "simdjson.h"

namespace qconv {
namespace {

namespace json = simdjson::ondemand;

constexpr int kMaxListDepth = 16;
constexpr auto kInformativeKeys =
    std::to_array<std::string_view>({"version", "producer", "quantizer_args", "excluded_layers"});

char FirstCharacter(json::value& value) {
  const std::string_view token = value.raw_json_token();
  return token.empty() ? '\0' : token.front();
}

absl::Status ReadField(json::value value, int depth, JsonField& field) {
  const char first = FirstCharacter(value);
  if (first == '{') {
    field.is_object = true;
    return absl::OkStatus();
  }
  if (first == '[') {
    if (depth == kMaxListDepth) return BadInput("its lists are nested too deeply");
    field.depth = std::max(field.depth, depth + 1);
    for (json::value item : value.get_array()) {
      ABSL_RETURN_IF_ERROR(ReadField(item, depth + 1, field));
    }
    return absl::OkStatus();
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

absl::StatusOr<JsonRecord> ReadRecord(json::value value) {
  if (FirstCharacter(value) != '{') return BadInput("an entry must be a JSON object");
  JsonRecord record;
  for (auto member : value.get_object()) {
    const std::string key(member.unescaped_key().value());
    JsonField field;
    ABSL_RETURN_IF_ERROR(Within(Quoted(key), ReadField(member.value(), 0, field)));
    if (field.text.empty() && field.depth == 0 && !field.is_object) continue;
    if (!record.emplace(key, std::move(field)).second) {
      return BadInput(Quoted(key), " is given twice");
    }
  }
  return record;
}

class FileWalker {
 public:
  FileWalker(Diagnostics& diagnostics, const std::function<absl::Status(const JsonEntry&)>& visit)
      : diagnostics_(diagnostics), visit_(visit) {}

  const std::string& place() const { return place_; }

  absl::Status Walk(json::value root) {
    // AdaRound writes the parameters alone, as a list or a map, with no wrapper.
    if (FirstCharacter(root) == '[') return WalkSection(root, Section::kParameters);
    for (auto member : root.get_object()) {
      const std::string key(member.unescaped_key().value());
      place_ = Quoted(key);
      json::value value = member.value();
      if (key == "activation_encodings") {
        ABSL_RETURN_IF_ERROR(WalkSection(value, Section::kActivations));
      } else if (key == "param_encodings") {
        ABSL_RETURN_IF_ERROR(WalkSection(value, Section::kParameters));
      } else if (key == "encodings") {
        ABSL_RETURN_IF_ERROR(WalkSection(value, Section::kUnsplit));
      } else if (!absl::c_linear_search(kInformativeKeys, key)) {
        ABSL_RETURN_IF_ERROR(WalkUnknown(key, value));
      }
    }
    return absl::OkStatus();
  }

 private:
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

  absl::Status WalkUnknown(const std::string& key, json::value value) {
    JsonEntry entry{key, Section::kParameters};
    if (FirstCharacter(value) == '[' && ReadRecords(value, entry).ok() &&
        entry.records[0].contains("bitwidth")) {
      return visit_(entry);
    }
    diagnostics_.push_back(
        {Code::kUnknownField, "",
         absl::StrCat("the section ", Quoted(key), " of the encodings file was not read"),
         "if it holds entries, move them to activation_encodings or param_encodings"});
    return absl::OkStatus();
  }

  Diagnostics& diagnostics_;
  const std::function<absl::Status(const JsonEntry&)>& visit_;
  std::string place_ = "the top level";
};

}  // namespace

absl::Status ForEachJsonEntry(const std::string& text, Diagnostics& diagnostics,
                              const std::function<absl::Status(const JsonEntry&)>& visit) {
  const std::string_view start = absl::StripLeadingAsciiWhitespace(text);
  if (!start.starts_with('{') && !start.starts_with('[')) {
    return BadInput(text.starts_with('\x08')
                        ? "this is an ONNX model, not JSON; are --in and --encodings swapped?"
                        : "this is not JSON; give the .encodings file that AIMET exported");
  }
  const simdjson::padded_string padded(text);
  json::parser parser;
  FileWalker walker(diagnostics, visit);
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
