#include "tests/support/workbench.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "converter/base/mapped_file.h"
#include "converter/bind/bind.h"
#include "converter/bind/lift.h"
#include "converter/formats/onnx_reader.h"
#include "converter/formats/onnx_writer.h"
#include "converter/target/catalog.h"
#include "converter/verify/verify.h"
#include "gtest/gtest.h"
#include "passes/builtin.h"

namespace qconv {
namespace {

absl::StatusOr<std::vector<double>> NumbersAt(const Yaml& yaml, std::string_view key) {
  if (yaml.Find(key)->is_scalar()) {
    ABSL_ASSIGN_OR_RETURN(const double number, yaml.Number(key));
    return std::vector<double>{number};
  }
  std::vector<double> numbers;
  for (const Yaml& item : yaml.Find(key)->children()) {
    if (!absl::SimpleAtod(item.text(), &numbers.emplace_back())) {
      return item.Error("expected a number");
    }
  }
  return numbers;
}

absl::StatusOr<FileEntry> EntryOf(const Yaml& yaml) {
  ABSL_ASSIGN_OR_RETURN(const QuantState state, ParseState(yaml));
  FileEntry entry{.name = yaml.key()};
  if (const Encoding* grid = state.encoding()) {
    entry.form = grid->WithRounding(Rounding::kHalfUp);
    if (yaml.Find("axis")) entry.stated_axis = grid->granularity().axis;
  } else if (state.unspecified()) {
    entry.form = *state.unspecified();
  } else {
    entry.form = std::get<KeepFloat>(state.form);
  }
  return entry;
}

// The file is never committed, so it leaves nothing behind.
absl::StatusOr<std::unique_ptr<AtomicFile>> Draft(const Model& model) {
  ABSL_ASSIGN_OR_RETURN(auto file, AtomicFile::Create(testing::TempDir() + "qconv_draft.onnx"));
  ABSL_RETURN_IF_ERROR(WriteOnnx(model, *file).status());
  return file;
}

}  // namespace

absl::StatusOr<QuantState> ParseState(const Yaml& yaml) {
  if (const std::optional<DType> dtype = DTypeNamed(yaml.text())) {
    return QuantState{KeepFloat{*dtype}};
  }
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys({"type", "scale", "zero_point", "axis", "bits"}));
  if (yaml.Find("bits")) {
    return QuantState{Unspecified{static_cast<int>(yaml.Number("bits").value_or(0))}};
  }
  ABSL_ASSIGN_OR_RETURN(const std::string name, yaml.Text("type"));
  ABSL_RETURN_IF_ERROR(yaml.Get("scale").status());
  ABSL_ASSIGN_OR_RETURN(const std::vector<double> scales, NumbersAt(yaml, "scale"));
  ABSL_ASSIGN_OR_RETURN(const std::vector<double> zeros, yaml.Find("zero_point")
                                                             ? NumbersAt(yaml, "zero_point")
                                                             : std::vector<double>(scales.size()));
  const Granularity granularity =
      scales.size() == 1 ? Granularity{}
                         : Granularity::PerAxis(static_cast<int>(yaml.Number("axis").value_or(0)));
  ABSL_ASSIGN_OR_RETURN(
      const Encoding grid,
      Encoding::Make(CodeType::Named(name).value_or(CodeType{0}), granularity,
                     {scales.begin(), scales.end()}, {zeros.begin(), zeros.end()}));
  return QuantState::On(grid, Origin::kFile, "");
}

absl::StatusOr<std::unique_ptr<Workbench>> Workbench::Load(const std::string& graph,
                                                           const Yaml* encodings, int opset) {
  auto bench = std::make_unique<Workbench>();
  ABSL_ASSIGN_OR_RETURN(bench->profile, LoadProfile({}));
  ABSL_ASSIGN_OR_RETURN(bench->model, ParseOnnxGraph(graph, opset));
  bench->source = bench->graph();
  ABSL_RETURN_IF_ERROR(LiftQdq(bench->ops, bench->graph(), bench->entries));
  std::vector<FileEntry> file;
  for (const Yaml& item :
       encodings ? std::span<const Yaml>(encodings->children()) : std::span<const Yaml>()) {
    ABSL_ASSIGN_OR_RETURN(file.emplace_back(), EntryOf(item));
  }
  ABSL_RETURN_IF_ERROR(
      BindEntries(file, bench->ops, bench->graph(), bench->entries, bench->journal.diagnostics));
  bench->input = bench->graph();
  return bench;
}

absl::StatusOr<std::unique_ptr<Workbench>> Workbench::Load(const std::string& graph,
                                                           const std::string& encodings) {
  ABSL_ASSIGN_OR_RETURN(const Yaml yaml, Yaml::Parse(encodings, "encodings"));
  return Load(graph, &yaml);
}

absl::Status Workbench::RunPasses(const std::vector<std::string>& names) {
  PassManager all;
  ABSL_ASSIGN_OR_RETURN(const std::vector<Rule> rules, BuiltinRules(BuiltinVocabulary()));
  RegisterBuiltinPasses(rules, all);
  PassManager chosen;
  for (const std::string& name : names) {
    if (std::ranges::count(all.passes(), name, &Pass::name) == 0)
      return BadInput("there is no pass ", name);
  }
  for (const Pass& pass : all.passes()) {
    if (absl::c_linear_search(names, pass.name)) chosen.Add(pass);
  }
  return (names.empty() ? all : chosen).Run(graph(), ops, profile, journal, options);
}

absl::StatusOr<Verification> Workbench::VerifyAs(const Model& written) const {
  ABSL_ASSIGN_OR_RETURN(const auto file, Draft(written));
  return Verify({source, input, model.graph, journal, entries, {file->draft_path()}, ops});
}

absl::StatusOr<std::string> Serialize(const Model& model) {
  ABSL_ASSIGN_OR_RETURN(const auto file, Draft(model));
  ABSL_ASSIGN_OR_RETURN(const auto mapped, MappedFile::Open(file->draft_path()));
  return std::string(mapped->bytes());
}

}  // namespace qconv
