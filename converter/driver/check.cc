#include "converter/driver/check.h"

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converter/check/entry_findings.h"
#include "converter/check/journal_findings.h"
#include "converter/check/number_findings.h"
#include "converter/check/op_findings.h"
#include "converter/driver/error_profile.h"
#include "converter/driver/report/reports.h"
#include "converter/driver/report_files.h"
#include "converter/driver/samples/load_samples.h"

namespace qconv {
namespace {

absl::StatusOr<Findings> Examine(const Graph& graph, const OpRegistry& ops,
                                 const Profile& profile) {
  const ImporterView view = ViewAsImporter(graph, ops, profile);
  Findings findings = FindOpFaults(view, ops, profile);
  ABSL_ASSIGN_OR_RETURN(const Findings numbers, FindNumberFaults(view, ops, profile));
  Append(findings, numbers);
  return findings;
}

std::string FailureOf(const absl::StatusOr<Rewritten>& converted, const Diagnostics& of_loading) {
  if (!converted.ok()) return std::string(converted.status().message());
  for (const Diagnostics* list : {&of_loading, &converted->journal.diagnostics}) {
    if (const Diagnostic* error = FirstError(*list)) return error->cause;
  }
  return "";
}

void MarkMended(Findings& findings, const Findings& remaining) {
  std::set<std::pair<Code, std::string>> left;
  for (const Finding& finding : remaining) left.emplace(finding.code, finding.tensor);
  for (Finding& finding : findings) finding.mended = !left.contains({finding.code, finding.tensor});
}

absl::Status JudgeGraph(const QuantizedModel& input, const absl::StatusOr<Rewritten>& converted,
                        const Toolkit& toolkit, Checkup& result) {
  ABSL_ASSIGN_OR_RETURN(const Graph imported,
                        AsImported(input.model, result.options.input, result.options.target,
                                   result.profile, toolkit));
  result.ops = std::ssize(imported.Nodes());
  ABSL_ASSIGN_OR_RETURN(Findings findings, Examine(imported, toolkit.ops, result.profile));
  Append(findings, FindRequantizedConstants(input.source));
  result.conversion_failure = FailureOf(converted, input.diagnostics);
  if (converted.ok()) {
    ABSL_ASSIGN_OR_RETURN(const Findings remaining,
                          Examine(converted->model.graph, toolkit.ops, result.profile));
    MarkMended(findings, remaining);
    Append(findings, FindInJournal(converted->journal, input.model.graph, result.profile));
    Append(findings, AsFindings(UnverifiedPluginEdits(converted->journal)));
  } else {
    findings.push_back({{Code::kNotChecked, "",
                         absl::StrCat("what only a conversion finds was not checked, as it fails: ",
                                      result.conversion_failure),
                         "correct that, and check again"}});
  }
  Append(result.findings, findings);
  return absl::OkStatus();
}

// One finding of a code for each tensor and op, errors first.
void Settle(Checkup& result) {
  for (Finding& finding : result.findings) {
    if (result.options.strict && finding.severity == Severity::kWarning)
      finding.severity = Severity::kError;
    finding.mended = finding.mended && result.conversion_failure.empty();
  }
  std::ranges::stable_sort(result.findings, std::greater<>(), &Finding::severity);
  std::set<std::tuple<Code, std::string, std::string>> seen;
  std::erase_if(result.findings, [&](const Finding& finding) {
    const bool is_of_entry = finding.code == Code::kInvalidEntry && !finding.tensor.empty();
    return !seen.emplace(finding.code, finding.tensor, is_of_entry ? "" : finding.cause).second;
  });
}

absl::Status JudgeFile(Checkup& result) {
  ABSL_ASSIGN_OR_RETURN(const EncodingsFile file,
                        ReadEncodings(result.options.input.encodings, BadEntries::kList));
  result.entries = std::ssize(file.entries) +
                   std::ranges::count(file.diagnostics, Code::kInvalidEntry, &Diagnostic::code);
  Append(result.findings, AsFindings(file.diagnostics));
  Append(result.findings, FindEntryFaults(file.entries));
  return absl::OkStatus();
}

absl::StatusOr<Checkup> CheckFileAlone(Checkup result, const Toolkit& toolkit) {
  const CheckOptions& options = result.options;
  if (!options.input.config.empty() || !options.samples.empty() ||
      !options.input.input_shapes.empty()) {
    return BadInput("--config, --inputs and --input-shape need a model; give it with --in");
  }
  ABSL_ASSIGN_OR_RETURN(
      ReportFiles reports,
      ReportFiles::Create(options.reports,
                          toolkit.WithOwnFiles({options.input.encodings}, result.profile),
                          ReportFiles::Kinds::kJsonAndPage));
  ABSL_RETURN_IF_ERROR(JudgeFile(result));
  Settle(result);
  ABSL_RETURN_IF_ERROR(reports.WriteAndCommit(
      [&] { return ReportJson(result); },
      [&] { return ReportPage(result, nullptr, nullptr, {.failure = "no model was given"}); }));
  return result;
}

}  // namespace

absl::StatusOr<Checkup> CheckModel(const CheckOptions& options, const Toolkit& toolkit) {
  Checkup result{options};
  ABSL_ASSIGN_OR_RETURN(result.profile, toolkit.targets.Load(options.target));
  if (options.input.model.empty()) return CheckFileAlone(std::move(result), toolkit);

  toolkit.progress("reading");
  ABSL_ASSIGN_OR_RETURN(QuantizedModel input,
                        LoadQuantized(options.input, toolkit.ops, BadEntries::kList));
  ABSL_RETURN_IF_ERROR(LoadSamples(options.samples, input.model.graph).status());
  input.files.push_back(options.samples);
  ABSL_ASSIGN_OR_RETURN(
      ReportFiles reports,
      ReportFiles::Create(options.reports, toolkit.WithOwnFiles(input.files, result.profile),
                          ReportFiles::Kinds::kJsonAndPage));
  result.entries = std::ssize(input.entries);
  result.findings = AsFindings(input.diagnostics);
  if (!options.input.encodings.empty()) ABSL_RETURN_IF_ERROR(JudgeFile(result));

  toolkit.progress("checking");
  const absl::StatusOr<Rewritten> converted =
      Rewrite(input, result.profile, toolkit, {.threads = options.threads});
  if (IsPluginFailure(converted.status(), toolkit))
    return Within(options.input.model, converted.status());
  ABSL_RETURN_IF_ERROR(Within(options.input.model, JudgeGraph(input, converted, toolkit, result)));
  Settle(result);

  const Graph& graph = input.model.graph;
  const auto page = [&] {
    return ReportPage(
        result, &graph, converted.ok() ? &*converted : nullptr,
        ProfileErrors(graph, graph, options.samples, result.profile, toolkit, options.threads));
  };
  ABSL_RETURN_IF_ERROR(reports.WriteAndCommit([&] { return ReportJson(result); }, page));
  return result;
}

}  // namespace qconv
