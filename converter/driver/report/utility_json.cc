#include <string>
#include <vector>

#include "converter/driver/report/internal/json.h"
#include "converter/driver/report/reports.h"
#include "converter/target/chips.h"

namespace qconv {

std::string ReportJson(const Extraction& extraction) {
  return ReportText("extract", {{"input", InputJson(extraction.options.input)},
                                {"tensor", extraction.options.tensor},
                                {"files", extraction.files},
                                {"ops", extraction.ops},
                                {"inputs", extraction.inputs},
                                {"outputs", extraction.outputs},
                                {"samples", extraction.samples},
                                {"diagnostics", DiagnosticsJson(extraction.diagnostics)}});
}

std::string ReportJson(const RunSummary& summary) {
  const auto cost_json = [](const OpCost& op) {
    return Json{{"tensor", op.tensor},
                {"op", op.op},
                {"kernel", op.cost.kernel},
                {"seconds", op.cost.seconds},
                {"lane_steps", op.cost.lane_steps},
                {"bytes", op.cost.bytes}};
  };
  return ReportText("run", {{"input", InputJson(summary.options.input)},
                            {"outputs", summary.options.outputs},
                            {"samples", summary.samples},
                            {"converted", summary.converted},
                            {"seconds_per_sample", summary.SecondsPerSample()},
                            {"float_fallback_ops", NotesJson(summary.float_fallbacks)},
                            {"imitated_target", TextOrNull(summary.imitated_target)},
                            {"departures", NotesJson(summary.departures)},
                            {"costs", ListOf(summary.costs, cost_json)},
                            {"ignored_arrays", summary.ignored_arrays},
                            {"diagnostics", DiagnosticsJson(summary.diagnostics)}});
}

std::string ReportJson(const std::vector<Explanation>& explanations) {
  const auto to_json = [](const Explanation& entry) {
    return Json{{"code", entry.code}, {"text", entry.text}};
  };
  return ReportText("explain", {{"codes", ListOf(explanations, to_json)}});
}

std::string ReportJson(const std::vector<Profile>& profiles) {
  const auto chip_json = [](const Chip& chip) {
    return Json{{"names", chip.names},
                {"number", chip.number ? Json(*chip.number) : Json()},
                {"float", chip.has_float ? Json(*chip.has_float) : Json()}};
  };
  const auto to_json = [&](const Profile& profile) {
    return Json{{"name", profile.name},
                {"about", profile.about},
                {"default", profile.name == kDefaultTarget},
                {"socs", SocNames(profile)},
                {"chips", ListOf(profile.chips, chip_json)},
                {"frontends", profile.frontends}};
  };
  return ReportText("targets", {{"targets", ListOf(profiles, to_json)}});
}

std::string ReportJson(const Pipeline& pipeline) {
  const auto pass_json = [](const Pass& pass) {
    return Json{{"name", pass.name},          {"stage", NameOf(pass.stage)},
                {"about", pass.about},        {"integer_only", pass.integer_only},
                {"speedup", pass.is_speedup}, {"plugin", TextOrNull(pass.plugin)}};
  };
  const auto rule_json = [](const Rule& rule) {
    return Json{{"name", rule.name},
                {"why", rule.why},
                {"class", NameOf(rule.edit_class)},
                {"plugin", TextOrNull(rule.plugin)}};
  };
  return ReportText("passes", {{"passes", ListOf(pipeline.passes, pass_json)},
                               {"rules", ListOf(pipeline.rules, rule_json)}});
}

std::string ReportJson(const TestRun& run) {
  const auto to_json = [](const CaseResult& result) {
    return Json{{"file", result.file},
                {"outcome", NameOf(result.outcome)},
                {"cause", TextOrNull(result.cause)}};
  };
  return ReportText("test", {{"cases", ListOf(run.cases, to_json)}});
}

}  // namespace qconv
