#include "converter/compare/device_dump.h"

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "converter/base/mapped_file.h"
#include "converter/base/status.h"
#include "converter/base/text.h"
#include "converter/compare/layout.h"
#include "converter/compare/names.h"
#include "converter/compare/step_detection.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

struct Decoding {
  Tensor numbers;
  bool is_native = false;
};

// Codes of another width than the grid's are taken to cover the same range.
void AddCodeDecodings(const Tensor& codes, const Encoding& grid, std::vector<Decoding>& decodings) {
  const int bits = BitsOf(codes.dtype());
  const bool same_width = BytesOf(grid.type().storage()) == BytesOf(codes.dtype());
  const absl::StatusOr<Encoding> used =
      same_width ? grid.WithSign(false) : AimetGrid(grid.range(), bits, /*symmetric=*/false);
  if (!used.ok() || !used->CheckFits(codes.shape()).ok()) return;
  decodings.push_back({Dequantize(codes, *used), true});
  if (same_width && grid.type().is_signed) {
    decodings.push_back(
        {Dequantize(Tensor::FromBytes(CodeType{bits, true}.storage(), codes.shape(), codes.bytes()),
                    grid),
         true});
  }
}

// Every way to read these bytes as the tensor.
std::vector<Decoding> DecodingsOf(std::string_view bytes, const Tensor& like,
                                  const Encoding* grid) {
  std::vector<Decoding> decodings;
  const auto fits = [&](DType dtype) { return std::ssize(bytes) == like.size() * BytesOf(dtype); };
  const auto as = [&](DType dtype) { return Tensor::FromBytes(dtype, like.shape(), bytes); };
  const DType narrowed = IsFloat(like.dtype()) ? DType::kFloat16 : DType::kInt32;
  for (const DType dtype : {DType::kFloat32, like.dtype(), narrowed}) {
    if (fits(dtype)) decodings.push_back({as(dtype).Cast(like.dtype())});
  }
  if (grid == nullptr) return decodings;
  for (const DType dtype : {DType::kUInt8, DType::kUInt16}) {
    if (fits(dtype)) AddCodeDecodings(as(dtype), *grid, decodings);
  }
  if (fits(DType::kFloat32) && grid->per_tensor()) {  // codes that were saved as floats
    const Tensor codes = as(DType::kFloat32).Cast(grid->type().storage());
    if (codes.Cast(DType::kFloat32) == as(DType::kFloat32))
      decodings.push_back({Dequantize(codes, *grid), true});
  }
  return decodings;
}

double SquaredDistance(const Tensor& a, const Tensor& b) {
  const std::vector<double> others = b.ToDoubles();
  const std::vector<double> numbers = a.ToDoubles();
  double sum = 0;
  for (size_t i = 0; i < numbers.size(); ++i)
    sum += (numbers[i] - others[i]) * (numbers[i] - others[i]);
  return std::isnan(sum) ? Interval::kInfinity : sum;
}

}  // namespace

absl::StatusOr<DeviceDump> DeviceDump::Open(std::vector<DumpedRun> runs, const Graph& source,
                                            const Graph& graph, const OpRegistry& ops) {
  DeviceDump dump;
  dump.runs_ = std::move(runs);
  dump.MatchFiles(source, graph);
  if (dump.summary_.files.empty()) {
    return BadInput("no file is named after a tensor of the model (the first is ",
                    Quoted(dump.summary_.unmatched.front() + ".raw"),
                    "); give the model that the device ran");
  }
  ABSL_RETURN_IF_ERROR(dump.DetectRounding(graph, ops));
  return dump;
}

void DeviceDump::MatchFiles(const Graph& source, const Graph& graph) {
  NameIndex index;
  std::map<std::string, Side> sides;
  for (const ValueId id : graph.Values()) {
    for (const auto& [name, side] : NamesAroundQdq(source, graph, id)) {
      index.Add(name, IndexOf(id));
      sides[name] =
          name == graph.value(id).name && graph.value(id).is_output ? Side::kDequantized : side;
    }
  }
  std::map<std::string, std::pair<Side, Likeness>> claims;
  for (const auto& [file, path] : runs_.front().files) {
    const std::optional<NameIndex::Match> match = index.Find(file);
    if (!match) {
      summary_.unmatched.push_back(file);
      continue;
    }
    const Value& value = graph.value(static_cast<ValueId>(match->item));
    const std::pair claim(
        match->likeness == Likeness::kStem ? SideOfName(file) : sides[match->name],
        match->likeness);
    if (value.constant || (claims.contains(value.name) && claims[value.name] <= claim)) continue;
    claims[value.name] = claim;
    summary_.files[value.name] = file;
  }
  for (const ValueId id : graph.Values()) {
    const ValueId reals = RealsOfPort(graph, id);
    const std::string& port = graph.value(id).name;
    if (reals == ValueId::kNone || !summary_.files.contains(port)) continue;
    summary_.files[graph.value(reals).name] = summary_.files[port];
    port_grids_.emplace(port, *graph.value(reals).encoding());
  }
}

// A runtime that treats Q/DQ as ops of their own shows, under an op's name, what it computed.
absl::Status DeviceDump::DetectRounding(const Graph& graph, const OpRegistry& ops) {
  int balance = 0;
  for (const auto& [tensor, file] : summary_.files) {
    const Value& value = graph.value(graph.Find(tensor));
    const Node* producer = graph.ProducerOf(graph.Find(tensor));
    if (value.encoding() == nullptr || producer == nullptr ||
        ops.FlowOf(*producer) == Flow::kSelects || value.is_output || !value.type.is_static())
      continue;
    const std::string& path = runs_.front().files.at(file);
    ABSL_ASSIGN_OR_RETURN(const auto mapped, Within(path, MappedFile::Open(path)));
    const Shape& shape = *value.type.shape;
    const bool is_float =
        std::ssize(mapped->bytes()) == ElementCount(shape) * BytesOf(DType::kFloat32);
    const std::vector<double> numbers =
        is_float ? Tensor::FromBytes(DType::kFloat32, shape, mapped->bytes()).ToDoubles()
                 : std::vector<double>();
    balance +=
        AreMultiplesOf(numbers, value.encoding()->scale()) || StepOfNumbers(numbers) ? 1 : -1;
  }
  summary_.before_rounding = balance < 0;
  return absl::OkStatus();
}

absl::Status DeviceDump::Select(size_t sample, const Trial& /*trial*/) {
  run_ = sample;
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Reading>> DeviceDump::Read(const Value& value,
                                                        const Tensor& expected) {
  const auto file = summary_.files.find(value.name);
  if (file == summary_.files.end() || expected.size() == 0) return std::nullopt;
  const auto path = runs_[run_].files.find(file->second);
  if (path == runs_[run_].files.end()) {
    summary_.misfits[file->second] = absl::StrCat("it is missing for sample ", runs_[run_].sample);
    return std::nullopt;
  }
  ABSL_ASSIGN_OR_RETURN(const auto mapped, Within(path->second, MappedFile::Open(path->second)));
  std::vector<Decoding> decodings = DecodingsOf(mapped->bytes(), expected, value.encoding());
  if (const auto port = port_grids_.find(value.name); port != port_grids_.end()) {
    for (const Decoding& reals :
         DecodingsOf(mapped->bytes(), Dequantize(expected, port->second), nullptr)) {
      decodings.push_back({Quantize(reals.numbers, port->second)});
    }
  }
  if (decodings.empty()) {
    summary_.misfits[file->second] =
        absl::StrCat("its ", Counted(std::ssize(mapped->bytes()), "byte"), " cannot be ",
                     NameOf(expected.dtype()), ToString(expected.shape()),
                     value.encoding() ? " or its codes" : "");
    return std::nullopt;
  }

  std::optional<Reading> best;
  bool is_native = false;
  double least = 0;
  for (const Decoding& decoding : decodings) {
    for (const bool channel_last : {false, true}) {
      if (channel_last && !HasTwoLayouts(expected)) continue;
      const Tensor numbers = channel_last ? FromChannelLast(decoding.numbers) : decoding.numbers;
      const double distance = SquaredDistance(numbers, expected);
      if (best && distance >= least) continue;
      best = Reading{numbers, channel_last};
      least = distance;
      is_native = decoding.is_native;
    }
  }
  if (!best) return Bug("no reading was chosen");
  if (best->was_channel_last) summary_.channel_last.insert(value.name);
  if (is_native) summary_.native.insert(value.name);
  if (summary_.before_rounding && value.encoding() != nullptr)
    best->numbers = Snap(best->numbers, *value.encoding());
  return best;
}

}  // namespace qconv
