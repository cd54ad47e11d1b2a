#include "tests/support/case_runner.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/emit/qdq_form.h"
#include "converter/formats/onnx_reader.h"
#include "converter/ir/printer.h"
#include "converter/target/catalog.h"
#include "tests/support/graph_match.h"
#include "tests/support/workbench.h"

namespace qconv {
namespace {

using Pairs = std::map<std::string, ValueId>;

std::span<const Yaml> Members(const Yaml& yaml, std::string_view key) {
  return yaml.Find(key) ? std::span<const Yaml>(yaml.Find(key)->children())
                        : std::span<const Yaml>();
}

absl::Status CheckState(const Yaml& wanted, const Pairs& pairs, const Graph& graph) {
  const Yaml* twin = wanted.Find("same_as");
  if (!pairs.contains(wanted.key()) || (twin && !pairs.contains(twin->text()))) {
    return wanted.Error("no such tensor is expected");
  }
  const QuantState& found = graph.value(pairs.at(wanted.key())).quant;
  ABSL_ASSIGN_OR_RETURN(const QuantState state, twin ? graph.value(pairs.at(twin->text())).quant
                                                : wanted.text() == "none" ? QuantState::None()
                                                                          : ParseState(wanted));
  const Encoding* a = state.encoding();
  const Encoding* b = found.encoding();
  const bool same = a && b ? a->type() == b->type() && a->SameGrid(*b, 1e-6)
                           : !twin && state.ToString() == found.ToString();
  return same ? absl::OkStatus() : wanted.Error(absl::StrCat("found {", found.ToString(), "}"));
}

absl::Status CheckList(const Yaml& yaml, std::string_view key, std::vector<std::string> found) {
  ABSL_ASSIGN_OR_RETURN(std::vector<std::string> wanted, yaml.Texts(key));
  std::ranges::sort(wanted);
  std::ranges::sort(found);
  return wanted == found
             ? absl::OkStatus()
             : yaml.Error(absl::StrCat(key, ": found [", absl::StrJoin(found, ", "), "]"));
}

absl::Status CheckExpectations(const Yaml& yaml, Workbench& bench) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, yaml.Text("expect"));
  ABSL_ASSIGN_OR_RETURN(const Model expected,
                        text == "unchanged" ? Model{bench.input} : ParseOnnxGraph(text, 23));
  if (text == "unchanged" && !std::ranges::all_of(bench.journal.edits, [](const EditRecord& edit) {
        return edit.added_or_rewired.empty() && edit.removed.empty();
      })) {
    return yaml.Error("the graph has changed");
  }
  Pairs pairs;
  if (text == "unchanged") {
    for (const ValueId id : bench.graph().Values()) pairs[bench.graph().value(id).name] = id;
  } else {
    ABSL_ASSIGN_OR_RETURN(pairs, MatchGraphs(expected.graph, bench.graph()));
  }
  for (const Yaml& wanted : Members(yaml, "expect_encodings")) {
    ABSL_RETURN_IF_ERROR(CheckState(wanted, pairs, bench.graph()));
  }

  ABSL_ASSIGN_OR_RETURN(const std::vector<LedgerRow> ledger,
                        BuildLedger(bench.entries, bench.journal, bench.graph()));
  for (const LedgerRow& row : ledger) {
    const Yaml* wanted =
        yaml.Find("expect_ledger") ? yaml.Find("expect_ledger")->Find(row.entry) : nullptr;
    if (NameOf(row.fate) != (wanted ? wanted->text() : "kept")) {
      return yaml.Error(absl::StrCat("the entry ", row.entry, " is ", NameOf(row.fate)));
    }
  }
  std::vector<std::string> declines;
  declines.reserve(bench.journal.declines.size());
  for (const Decline& decline : bench.journal.declines) declines.push_back(decline.code);
  ABSL_RETURN_IF_ERROR(CheckList(yaml, "expect_declines", declines));
  std::vector<std::string> diagnostics;
  diagnostics.reserve(bench.journal.diagnostics.size());
  for (const Diagnostic& found : bench.journal.diagnostics) {
    diagnostics.push_back(absl::StrCat(NameOf(found.code), " ", found.tensor));
  }
  return CheckList(yaml, "expect_diagnostics", diagnostics);
}

absl::StatusOr<std::unique_ptr<Workbench>> Rewritten(const Yaml& yaml) {
  ABSL_ASSIGN_OR_RETURN(const std::string graph, yaml.Text("graph"));
  ABSL_ASSIGN_OR_RETURN(auto bench,
                        Workbench::Load(graph, yaml.Find("encodings"),
                                        static_cast<int>(yaml.Number("opset").value_or(21))));
  ABSL_ASSIGN_OR_RETURN(bench->profile, LoadProfile({.name = yaml.Text("target").value_or("")}));
  bench->options.repair_masks = yaml.Text("repair").value_or("") == "masks";
  ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> passes, yaml.Texts("run"));
  ABSL_RETURN_IF_ERROR(bench->RunPasses(passes));
  return bench;
}

absl::Status CheckPromises(const Yaml& yaml, Workbench& bench) {
  const Model written = QdqForm(bench.model);
  ABSL_ASSIGN_OR_RETURN(const Verification result, bench.VerifyAs(written));
  if (!result.failures.empty()) {
    return yaml.Error(absl::StrCat("verification fails at ", result.failures[0].tensor, ": ",
                                   result.failures[0].cause));
  }
  if (result.unchecked.size() > 0) {
    return yaml.Error(
        absl::StrCat("an op is unchecked: ", result.unchecked.begin()->second.reason));
  }

  const size_t edits = bench.journal.edits.size();
  ABSL_RETURN_IF_ERROR(bench.RunPasses(*yaml.Texts("run")));
  if (bench.journal.edits.size() > edits) {
    return yaml.Error(
        absl::StrCat("a second run edits again: ", bench.journal.edits.back().reason));
  }
  ABSL_ASSIGN_OR_RETURN(const auto twin, Rewritten(yaml));
  ABSL_ASSIGN_OR_RETURN(const std::string first, Serialize(written));
  ABSL_ASSIGN_OR_RETURN(const std::string second, Serialize(QdqForm(twin->model)));
  return first == second ? absl::OkStatus() : yaml.Error("two runs give different bytes");
}

}  // namespace

absl::Status RunCase(const std::string& text, const std::string& file) {
  ABSL_ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Parse(text, file));
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys({"run", "target", "repair", "opset", "graph", "encodings",
                                        "expect", "expect_encodings", "expect_ledger",
                                        "expect_declines", "expect_diagnostics"}));
  ABSL_ASSIGN_OR_RETURN(const auto bench, Rewritten(yaml));
  absl::Status status = CheckExpectations(yaml, *bench);
  const bool refused = std::ranges::any_of(bench->journal.diagnostics, [](const Diagnostic& found) {
    return SeverityOf(found.code, false) == Severity::kError;
  });
  if (status.ok() && !refused) status = CheckPromises(yaml, *bench);
  return status.ok()
             ? status
             : ModelFault(status.message(), "\nThe result was:\n", ToString(bench->graph()));
}

}  // namespace qconv
