#include "tests/fuzz/readers.h"

#include <cstdint>
#include <filesystem>
#include <optional>

#include "converter/base/atomic_file.h"
#include "converter/base/text.h"
#include "converter/base/text_file.h"
#include "converter/compare/accuracy.h"
#include "converter/driver/samples/sources.h"
#include "converter/formats/aimet/encodings_reader.h"
#include "converter/formats/numpy/npy.h"
#include "converter/formats/numpy/npz.h"
#include "converter/formats/onnx/onnx_reader.h"
#include "converter/formats/sdk/input_list.h"
#include "converter/formats/sdk/net_json.h"
#include "converter/match/rule.h"
#include "converter/precision/config.h"
#include "converter/proof/runner/runner.h"
#include "converter/target/profile_reader.h"

namespace qconv {
namespace {

// The file is never committed, so it leaves nothing behind.
absl::StatusOr<std::unique_ptr<AtomicFile>> FileOf(std::string_view bytes) {
  ABSL_ASSIGN_OR_RETURN(auto file,
                        AtomicFile::Create(std::filesystem::temp_directory_path() / "qconv-fuzz"));
  ABSL_RETURN_IF_ERROR(file->Append(bytes));
  return file;
}

absl::Status Onnx(std::string_view bytes) {
  ABSL_ASSIGN_OR_RETURN(const auto file, FileOf(bytes));
  ABSL_ASSIGN_OR_RETURN(const LoadedModel loaded, ReadOnnx(file->draft_path()));
  for (const ValueId id : loaded.model.graph.Values()) {
    const std::optional<Constant>& constant = loaded.model.graph.value(id).constant;
    if (constant) ABSL_RETURN_IF_ERROR(constant->Materialize().status());
  }
  return absl::OkStatus();
}

// An archive's checksums stop most changes to its arrays, so a bare array is taken too.
absl::Status Npz(std::string_view bytes) {
  if (bytes.starts_with("\x93NUMPY")) return ParseNpy(bytes).status();
  ABSL_ASSIGN_OR_RETURN(const auto file, FileOf(bytes));
  return ReadNpz(file->draft_path()).status();
}

Model Rectifier() {
  Model model;
  const TensorType type = {DType::kFloat32, Shape{1, 2, 3}};
  const ValueId x = model.graph.AddValue("x", type);
  const ValueId y = model.graph.AddValue("y", type);
  model.graph.AddInput(x);
  model.graph.AddNode({"Relu", {x}, {y}});
  model.graph.AddOutput(y);
  return model;
}

// Not through OpenSamples, which would take other bytes for an input list, and open what they name.
absl::Status Samples(std::string_view bytes) {
  static const Model model = Rectifier();
  ABSL_ASSIGN_OR_RETURN(const auto file, FileOf(bytes));
  const NamedArrays arrays = {{kUnnamedArray, OpenNpy(file->draft_path())}};
  ABSL_ASSIGN_OR_RETURN(const DataSet data, OpenArrays("samples", arrays, model.graph));
  for (int64_t i = 0; i < data.size; ++i) ABSL_RETURN_IF_ERROR(data.next().status());
  return absl::OkStatus();
}

absl::Status Labels(std::string_view bytes) {
  ABSL_ASSIGN_OR_RETURN(const auto file, FileOf(bytes));
  return ReadLabels(file->draft_path()).status();
}

// The bytes are all that a runner prints, when it is asked to describe itself, compile and
// estimate.
absl::Status RunnerAnswers(std::string_view bytes) {
  static const Model model = Rectifier();
  static const Chip chip = {.names = {"SM8550"}};
  ABSL_ASSIGN_OR_RETURN(const auto file, FileOf(bytes));
  // Its folder goes when it ends, so it stays. It answers each request, so that nothing waits.
  const std::string command = absl::StrCat("cat ", ShellQuoted(file->draft_path()),
                                           "; echo; while read -r request; do echo '{}'; done");
  ABSL_ASSIGN_OR_RETURN(Runner runner, Runner::Start(command));
  ABSL_RETURN_IF_ERROR(runner.Run({model, chip, /*seconds=*/1}, {}).status());
  return runner.EstimateCycles({model, chip, /*seconds=*/1}).status();
}

absl::Status Encodings(const std::string& text) {
  ParseEncodings(text, BadEntries::kList).status().IgnoreError();
  return ParseEncodings(text).status();
}

// The three formats share their YAML reader, and a file that one takes has passed it.
absl::Status Rules(const std::string& text) {
  static const Vocabulary vocabulary = BuiltinVocabulary();
  const auto bare_parent = [](const std::string& /*name*/) { return Profile{}; };
  if (ParseConfig(text, "config").ok() || ParseProfile(text, "profile", bare_parent).ok())
    return absl::OkStatus();
  return ParseRule(text, "rule", vocabulary).status();
}

absl::Status InputList(const std::string& text) {
  const auto find = [](std::string_view name) -> std::optional<size_t> {
    if (name == "image") return 0;
    return name == "the mask" ? std::optional<size_t>(1) : std::nullopt;
  };
  return ParseInputList(text, {{"image", "the mask"}, find}).status();
}

absl::Status NetJson(const std::string& text) {
  return IsNetJson(text) ? ParseNetJson(text).status() : BadInput("it is of another kind");
}

template <absl::Status (*kParse)(const std::string&)>
absl::Status AsText(std::string_view bytes) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, DecodeText(std::string(bytes)));
  return kParse(text);
}

}  // namespace

const std::map<std::string, Reader>& Readers() {
  static const std::map<std::string, Reader> readers = {
      {"encodings", AsText<Encodings>},
      {"input-list", AsText<InputList>},
      {"labels", Labels},
      {"net-json", AsText<NetJson>},
      {"npz", Npz},
      {"onnx", Onnx},
      {"rules", AsText<Rules>},
      {"runner", RunnerAnswers},
      {"samples", Samples},
  };
  return readers;
}

}  // namespace qconv
