#include "converter/proof/runner/runner.h"

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>

#include "converter/base/text.h"
#include "converter/formats/numpy/npz.h"
#include "converter/formats/numpy/npz_writer.h"
#include "converter/formats/onnx/onnx_writer.h"
#include "nlohmann/json.hpp"

namespace qconv {
namespace {

using Message = nlohmann::json;

constexpr int kProtocolVersion = 1;
constexpr double kSecondsToStart = 120;
constexpr double kUsualPatience = 20;
constexpr double kMostPatience = 1e6;
// A busy or an old machine may be this many times slower than ours.
constexpr double kSlowness = 20;

absl::Status Breach(std::string_view what) {
  return BadInput("the runner breaks its protocol: ", what);
}

template <typename T>
absl::Status ReadMember(const Message& message, const char* key, T& field) {
  try {
    field = message.at(key).get<T>();
    return absl::OkStatus();
  } catch (const Message::exception&) {
    return Breach(absl::StrCat(Quoted(key), " is missing from its answer, or of a wrong type"));
  }
}

template <typename T>
absl::Status ReadOptionalMember(const Message& message, const char* key, T& field) {
  return message.contains(key) ? ReadMember(message, key, field) : absl::OkStatus();
}

absl::Status WriteModel(const Model& model, const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const auto file, AtomicFile::Create(path));
  ABSL_ASSIGN_OR_RETURN(const WrittenOnnx written, WriteOnnx(model, *file));
  if (written.data) ABSL_RETURN_IF_ERROR(written.data->Commit());
  return file->Commit();
}

absl::StatusOr<std::vector<Tensors>> ReadOutputs(const std::string& path, const Graph& graph,
                                                 int64_t count) {
  absl::StatusOr<NamedArrays> arrays = OpenNpz(path);
  if (!arrays.ok()) return Breach(absl::StrCat("its outputs: ", arrays.status().message()));
  std::vector<Tensors> samples(count);
  for (const std::string& name : graph.NamesOf(graph.outputs())) {
    const auto found = arrays->find(name);
    if (found == arrays->end() || !found->second.ok())
      return Breach(absl::StrCat("its outputs lack ", Quoted(name)));
    NpyReader& array = *found->second;
    if (array.shape().empty() || array.shape()[0] != count)
      return Breach(absl::StrCat("the first axis of ", Quoted(name), " must count the samples"));
    const Shape shape(array.shape().begin() + 1, array.shape().end());
    for (Tensors& sample : samples) {
      ABSL_ASSIGN_OR_RETURN(sample.emplace_back(), array.Read(shape));
    }
  }
  return samples;
}

}  // namespace

struct Runner::Exchange {
  Message request;
  Message answer;
  bool has_hung = false;
};

absl::StatusOr<Runner> Runner::Start(std::string command) {
  Runner runner;
  runner.command_ = std::move(command);
  ABSL_RETURN_IF_ERROR(runner.Launch());
  return runner;
}

absl::Status Runner::Launch() {
  ABSL_ASSIGN_OR_RETURN(process_, ChildProcess::Start(command_));
  Exchange exchange{{{"task", "describe"}, {"version", kProtocolVersion}}};
  Ask(exchange, kSecondsToStart);
  const Message& answer = exchange.answer;
  std::string failure;
  ABSL_RETURN_IF_ERROR(ReadOptionalMember(answer, "failure", failure));
  if (!failure.empty()) return BadInput(failure);
  int version = 0;
  ABSL_RETURN_IF_ERROR(ReadMember(answer, "version", version));
  if (version != kProtocolVersion)
    return Breach(absl::StrCat("it speaks version ", version, ", and qconv ", kProtocolVersion));
  description_.patience_seconds = kUsualPatience;
  ABSL_RETURN_IF_ERROR(ReadMember(answer, "name", description_.name));
  ABSL_RETURN_IF_ERROR(ReadMember(answer, "frontend", description_.frontend));
  ABSL_RETURN_IF_ERROR(ReadOptionalMember(answer, "modes", description_.modes));
  ABSL_RETURN_IF_ERROR(ReadOptionalMember(answer, "estimates", description_.estimates));
  return ReadOptionalMember(answer, "patience", description_.patience_seconds);
}

void Runner::Ask(Exchange& exchange, double seconds) {
  const auto deadline = ChildProcess::Deadline::clock::now() +
                        std::chrono::seconds(std::lround(std::clamp(seconds, 1.0, kMostPatience)));
  process_->Send(exchange.request.dump(-1, ' ', true, Message::error_handler_t::replace));
  // A vendor's library may print among the answers.
  while (!exchange.answer.is_object()) {
    const absl::StatusOr<std::string> line = process_->Receive(deadline);
    if (line.ok()) {
      exchange.answer = Message::parse(*line, nullptr, /*allow_exceptions=*/false);
      continue;
    }
    process_.reset();
    exchange.answer = {{"failure", line.status().message()}};
    exchange.has_hung = absl::IsDeadlineExceeded(line.status());
  }
}

absl::StatusOr<Runner::Exchange> Runner::Prepare(std::string_view task, const Job& job) {
  if (process_ == nullptr) ABSL_RETURN_IF_ERROR(Launch());
  const std::filesystem::path folder = process_->folder() / "job";
  std::error_code error;  // shows when the model is written
  std::filesystem::remove_all(folder, error);
  std::filesystem::create_directory(folder, error);
  const std::string model = folder / "model.onnx";
  ABSL_RETURN_IF_ERROR(WriteModel(job.model, model));
  return Exchange{{{"task", task},
                   {"model", model},
                   {"soc", job.chip.names.front()},
                   {"soc_model", job.chip.number ? Message(*job.chip.number) : Message()}}};
}

absl::StatusOr<Runner::Answer> Runner::Run(const Job& job, const std::vector<Tensors>& samples) {
  const Graph& graph = job.model.graph;
  ABSL_ASSIGN_OR_RETURN(Exchange exchange, Prepare("run", job));
  const std::string inputs = process_->folder() / "job" / "inputs.npz";
  const std::string outputs = process_->folder() / "job" / "outputs.npz";
  if (!samples.empty()) {
    ABSL_ASSIGN_OR_RETURN(const auto file,
                          DraftNpz(inputs, graph.NamesOf(graph.inputs()), samples));
    ABSL_RETURN_IF_ERROR(file->Commit());
    exchange.request.update({{"inputs", inputs}, {"outputs", outputs}});
    const std::vector<int>& modes = description_.modes;
    for (size_t i = 0; job.takes_modes_in_turn && !modes.empty() && i < samples.size(); ++i)
      exchange.request["modes"].push_back(modes[i % modes.size()]);
  }
  Ask(exchange, description_.patience_seconds + kSlowness * job.seconds);
  if (exchange.answer.contains("declined")) {
    std::string reason;
    ABSL_RETURN_IF_ERROR(ReadMember(exchange.answer, "declined", reason));
    return Unsupported("the runner declines it: ", reason);
  }
  Answer answer{.has_hung = exchange.has_hung};
  if (exchange.answer.contains("failure")) {
    ABSL_RETURN_IF_ERROR(ReadMember(exchange.answer, "failure", answer.failure));
    if (answer.failure.empty()) answer.failure = "the runner gives no reason";
    return answer;
  }
  ABSL_RETURN_IF_ERROR(ReadMember(exchange.answer, "partitions", answer.placement.partitions));
  ABSL_RETURN_IF_ERROR(ReadMember(exchange.answer, "cpu_ops", answer.placement.cpu_ops));
  ABSL_RETURN_IF_ERROR(ReadMember(exchange.answer, "float_ops", answer.placement.float_ops));
  if (samples.empty()) return answer;
  ABSL_ASSIGN_OR_RETURN(answer.outputs, ReadOutputs(outputs, graph, std::ssize(samples)));
  return answer;
}

absl::StatusOr<std::optional<int64_t>> Runner::EstimateCycles(const Job& job) {
  if (!description_.estimates) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(Exchange exchange, Prepare("estimate", job));
  Ask(exchange, description_.patience_seconds + kSlowness * job.seconds);
  if (exchange.answer.contains("failure") || exchange.answer.contains("declined"))
    return std::nullopt;
  int64_t cycles = 0;
  ABSL_RETURN_IF_ERROR(ReadMember(exchange.answer, "cycles", cycles));
  return cycles;
}

}  // namespace qconv
