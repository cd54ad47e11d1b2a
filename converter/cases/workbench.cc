#include "converter/cases/workbench.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text.h"
#include "converter/bind/bind.h"
#include "converter/bind/lift.h"
#include "converter/formats/onnx_reader.h"
#include "converter/formats/onnx_writer.h"
#include "converter/target/catalog.h"
#include "converter/verify/verify.h"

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
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return BadInput("there is no folder for temporary files; set TMPDIR to one");
  ABSL_ASSIGN_OR_RETURN(auto file, AtomicFile::Create(folder / "qconv_draft.onnx"));
  ABSL_RETURN_IF_ERROR(WriteOnnx(model, *file).status());
  return file;
}

}  // namespace

absl::StatusOr<int> WholeNumber(const Yaml& yaml, std::string_view key, int if_absent, int least,
                                int most) {
  if (yaml.Find(key) == nullptr) return if_absent;
  ABSL_ASSIGN_OR_RETURN(const double number, yaml.Number(key));
  if (number == std::round(number) && number >= least && number <= most)
    return static_cast<int>(number);
  return yaml.Find(key)->Error(
      absl::StrCat(Quoted(key), " is a whole number from ", least, " to ", most));
}

absl::StatusOr<QuantState> ParseState(const Yaml& yaml) {
  if (const std::optional<DType> dtype = DTypeNamed(absl::AsciiStrToLower(yaml.text()));
      dtype && IsFloat(*dtype)) {
    return QuantState{KeepFloat{*dtype}};
  }
  ABSL_RETURN_IF_ERROR(yaml.ExpectKeys({"type", "scale", "zero_point", "axis", "bits"}));
  if (yaml.Find("bits")) {
    if (yaml.children().size() > 1) return yaml.Error("'bits' is for a width with no grid");
    ABSL_ASSIGN_OR_RETURN(const int bits, WholeNumber(yaml, "bits", 0, 2, kBiasType.bits));
    return QuantState{Unspecified{bits}};
  }
  ABSL_ASSIGN_OR_RETURN(const std::string name, yaml.Text("type"));
  const std::optional<CodeType> type = CodeType::Named(absl::AsciiStrToLower(name));
  if (!type) return yaml.Error(absl::StrCat(Quoted(name), " is no type such as uint8 or int4"));
  ABSL_RETURN_IF_ERROR(yaml.Get("scale").status());
  ABSL_ASSIGN_OR_RETURN(const std::vector<double> scales, NumbersAt(yaml, "scale"));
  ABSL_ASSIGN_OR_RETURN(const std::vector<double> zeros, yaml.Find("zero_point")
                                                             ? NumbersAt(yaml, "zero_point")
                                                             : std::vector<double>(scales.size()));
  const auto is_code = [](double x) { return x == std::round(x) && std::abs(x) <= 0x1p32; };
  if (!std::ranges::all_of(zeros, is_code)) return yaml.Error("a zero point is a whole number");
  ABSL_ASSIGN_OR_RETURN(const int axis, WholeNumber(yaml, "axis", 0, 0, kMostAxes));
  const absl::StatusOr<Encoding> grid =
      Encoding::Make(*type, scales.size() == 1 ? Granularity{} : Granularity::PerAxis(axis),
                     {scales.begin(), scales.end()}, {zeros.begin(), zeros.end()});
  if (!grid.ok()) return yaml.Error(grid.status().message());
  return QuantState::On(*grid, Origin::kFile, "");
}

absl::StatusOr<std::unique_ptr<Workbench>> Workbench::Load(const std::string& graph,
                                                           const Yaml* encodings, int opset) {
  auto bench = std::make_unique<Workbench>();
  ABSL_ASSIGN_OR_RETURN(bench->profile, Catalog().Load({}));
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
