#include "converter/driver/report.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "converter/base/version.h"
#include "nlohmann/json.hpp"

namespace qconv {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

template <typename Range, typename Function>
Json ListOf(const Range& items, Function to_json) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(to_json(item));
  return list;
}

Json TextOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

// JSON has no infinity. Ratios are capped, and an unbounded error is null.
Json Decibels(std::optional<double> ratio) {
  constexpr double kCap = 200;
  return ratio ? Json(std::round(std::clamp(*ratio, -kCap, kCap) * 10) / 10) : Json();
}

Json Rounded(double number) {
  return std::isfinite(number) ? Json(std::round(number * 1000) / 1000) : Json();
}

Json StateText(const std::optional<QuantState>& state) {
  return state ? Json(state->ToString()) : Json();
}

Json LedgerJson(const std::vector<LedgerRow>& ledger) {
  Json counts;
  for (const Fate fate : kFates) {
    counts[NameOf(fate)] = std::ranges::count(ledger, fate, &LedgerRow::fate);
  }
  return {{"counts", counts}, {"entries", ListOf(ledger, [](const LedgerRow& row) {
                                 return Json{{"name", row.entry},
                                             {"fate", NameOf(row.fate)},
                                             {"tensors", row.tensors},
                                             {"reason", TextOrNull(row.reason)}};
                               })}};
}

Json EncodingsJson(const Conversion& conversion) {
  const Graph& graph = conversion.model.graph;
  Json list = Json::array();
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    const Quantized* quantized = value.quant.quantized();
    if (quantized == nullptr) continue;
    const Encoding& grid = quantized->encoding;
    const EntryId entry = value.quant.entry;
    list.push_back(
        {{"tensor", value.name},
         {"constant", value.constant.has_value()},
         {"type", grid.type().name()},
         {"axis", grid.per_tensor() ? Json() : Json(grid.granularity().axis)},
         {"block_size",
          grid.granularity().block_size == 0 ? Json() : Json(grid.granularity().block_size)},
         {"scales", grid.scales()},
         {"zero_points", grid.zero_points()},
         {"origin", NameOf(quantized->origin)},
         {"detail", TextOrNull(quantized->detail)},
         {"entry",
          entry == EntryId::kNone ? Json() : Json(conversion.entries[IndexOf(entry)].name)}});
  }
  return list;
}

Json JournalJson(const Journal& journal) {
  int sequence = 0;
  return ListOf(journal.edits, [&](const EditRecord& edit) {
    return Json{
        {"sequence", ++sequence},
        {"pass", edit.pass},
        {"rule", TextOrNull(edit.rule)},
        {"class", NameOf(edit.edit_class)},
        {"reason", edit.reason},
        {"fact", TextOrNull(edit.fact)},
        {"bound_steps", edit.edit_class == EditClass::kRegrid ? Json(edit.bound_steps) : Json()},
        {"removed", edit.removed_text},
        {"added", edit.added_text},
        {"tensors", ListOf(edit.changes,
                           [](const ValueChange& change) {
                             return Json{{"name", change.name},
                                         {"before", StateText(change.before)},
                                         {"after", StateText(change.after)}};
                           })},
        {"dropped", ListOf(edit.drops, [](const DroppedEntry& drop) {
           return Json{{"tensor", drop.tensor},
                       {"reason", drop.reason},
                       {"rounding_removed", drop.unrounds}};
         })}};
  });
}

// The facts that an edit cited, and the assumed ones, on which every result rests.
Json FactsJson(const Conversion& conversion) {
  Json list = Json::array();
  for (const Fact& fact : conversion.profile.facts) {
    const auto edits = std::ranges::count(conversion.journal.edits, fact.id, &EditRecord::fact);
    if (edits == 0 && fact.evidence != Evidence::kAssumed) continue;
    list.push_back({{"id", fact.id},
                    {"says", fact.says},
                    {"evidence", NameOf(fact.evidence)},
                    {"source", fact.source},
                    {"edits", edits}});
  }
  return list;
}

Json NotesJson(const ByTensor<OpNote>& notes) {
  return ListOf(notes, [](const auto& row) {
    return Json{{"tensor", row.first}, {"op", row.second.op}, {"reason", row.second.reason}};
  });
}

Json VerificationJson(const Verification& result) {
  return {{"verdict", NameOf(result.verdict)},
          {"unchecked", result.unchecked.size()},
          {"float_fallbacks", result.float_fallbacks.size()},
          {"samples", result.samples},
          {"seeded", result.seeded},
          {"written_vs_simulation_db", Decibels(result.written_vs_simulation_db)},
          {"simulation_vs_float_db", Decibels(result.simulation_vs_float_db)},
          {"failures", ListOf(result.failures,
                              [](const Failure& failure) {
                                return Json{
                                    {"check", failure.check == Check::kWrittenFile ? "written_file"
                                                                                   : "rewrites"},
                                    {"tensor", TextOrNull(failure.tensor)},
                                    {"cause", failure.cause}};
                              })},
          {"unchecked_ops", NotesJson(result.unchecked)},
          {"float_fallback_ops", NotesJson(result.float_fallbacks)},
          {"layers", ListOf(result.layers,
                            [](const auto& row) {
                              const auto& [tensor, layer] = row;
                              return Json{{"tensor", tensor},
                                          {"op", layer.op},
                                          {"own_steps", Rounded(layer.own_steps)},
                                          {"cumulative_steps", Rounded(layer.cumulative_steps)},
                                          {"saturated", Rounded(layer.saturated)}};
                            })},
          {"regions", ListOf(result.regions, [](const auto& row) {
             const auto& [tensor, region] = row;
             return Json{{"tensor", tensor},
                         {"class", NameOf(region.edit_class)},
                         {"error_steps", Rounded(region.error_steps)},
                         {"tolerance_steps", Rounded(region.tolerance_steps)},
                         {"actual_steps", Rounded(region.actual_steps)}};
           })}};
}

}  // namespace

std::string ReportJson(const Conversion& conversion) {
  const ConvertOptions& options = conversion.options;
  Json commands = Json::object();
  for (const Toolchain& toolchain : conversion.next_commands) {
    commands[toolchain.name] = toolchain.commands;
  }
  const Json report = {
      {"version", kReportVersion},
      {"qconv", Version()},
      {"input",
       {{"model", options.input.model}, {"encodings", TextOrNull(options.input.encodings)}}},
      {"output",
       {{"model", options.output},
        {"written", conversion.written()},
        {"opset", conversion.opset ? Json(*conversion.opset) : Json()},
        {"format", options.format == OutputFormat::kQdq ? "qdq" : "overrides"},
        {"encodings", TextOrNull(options.output_encodings())},
        {"encodings_version",
         conversion.encodings_version ? Json(NameOf(*conversion.encodings_version)) : Json()}}},
      {"target", conversion.profile.name},
      {"frontend", TextOrNull(conversion.profile.frontend)},
      {"strict", options.strict},
      {"diagnostics", ListOf(conversion.diagnostics,
                             [&](const Diagnostic& found) {
                               return Json{{"severity", NameOf(conversion.SeverityOf(found))},
                                           {"code", NameOf(found.code)},
                                           {"tensor", TextOrNull(found.tensor)},
                                           {"cause", found.cause},
                                           {"remedy", found.remedy}};
                             })},
      {"not_integer", ListOf(conversion.non_integer,
                             [](const NonIntegerOp& op) {
                               return Json{{"tensor", op.tensor},
                                           {"op", op.op},
                                           {"miscomputed", op.execution == Execution::kMiscomputed},
                                           {"reason", op.reason}};
                             })},
      {"next_commands", commands},
      {"verification", VerificationJson(conversion.verification)},
      {"ledger", LedgerJson(conversion.ledger)},
      {"facts", FactsJson(conversion)},
      {"declines", ListOf(conversion.journal.declines,
                          [](const Decline& decline) {
                            return Json{{"pass", decline.pass},
                                        {"node", decline.node},
                                        {"code", decline.code},
                                        {"reason", decline.reason}};
                          })},
      {"journal", JournalJson(conversion.journal)},
      {"encodings", EncodingsJson(conversion)}};
  // A name in a model need not be UTF-8.
  return report.dump(1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

}  // namespace qconv
