#include "converter/driver/commands/test.h"

#include <array>
#include <filesystem>

#include "converter/cases/case_runner.h"
#include "converter/driver/report/reports.h"
#include "converter/driver/report_files.h"
#include "converter/formats/yaml_folder.h"

namespace qconv {
namespace {

using enum CaseResult::Outcome;

CaseResult::Outcome OutcomeOf(const absl::Status& status) {
  if (status.ok()) return kPassed;
  return absl::IsInvalidArgument(status) ? kNotRun : kFailed;
}

// A shell's `*.yaml` also gives the plugin's own rules. Any other file must hold a case.
absl::StatusOr<std::vector<YamlFile>> FindCases(const TestOptions& options,
                                                const Toolkit& toolkit) {
  std::vector<YamlFile> cases;
  for (const std::string& path : options.paths) {
    ABSL_ASSIGN_OR_RETURN(std::vector<YamlFile> files, ReadYamlFiles(path));
    std::erase_if(files, [](const YamlFile& file) { return file.kind != YamlFile::Kind::kCase; });
    const bool is_loaded = std::ranges::any_of(toolkit.extensions, [&](const Extension& extension) {
      std::error_code unequal;
      return std::filesystem::equivalent(extension.file, path, unequal);
    });
    if (files.empty() && !is_loaded)
      return BadInput(path, ": it holds no case; a rule or a profile is given with --plugin");
    cases.insert(cases.end(), files.begin(), files.end());
  }
  if (cases.empty()) return BadInput("none of these files is a case");
  return cases;
}

}  // namespace

std::string_view NameOf(CaseResult::Outcome outcome) {
  return std::array{"passed", "failed", "not_run"}.at(static_cast<size_t>(outcome));
}

absl::StatusOr<TestRun> RunCases(const TestOptions& options, const Toolkit& toolkit) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<YamlFile> cases, FindCases(options, toolkit));
  std::vector<std::string> files = toolkit.WithOwnFiles({});
  for (const YamlFile& file : cases) files.push_back(file.path);
  ABSL_ASSIGN_OR_RETURN(ReportFiles reports, ReportFiles::Create(options.reports, files));

  TestRun run;
  for (const YamlFile& file : cases) {
    toolkit.progress("testing", std::ssize(run.cases), std::ssize(cases));
    const absl::Status status =
        RunCase(file.text, file.path, {toolkit.passes, toolkit.rules, toolkit.targets});
    run.cases.push_back({file.path, OutcomeOf(status), std::string(status.message())});
  }
  ABSL_RETURN_IF_ERROR(reports.WriteAndCommit([&] { return ReportJson(run); }));
  return run;
}

}  // namespace qconv
