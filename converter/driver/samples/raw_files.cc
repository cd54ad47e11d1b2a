#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converter/base/mapped_file.h"
#include "converter/base/text.h"
#include "converter/base/text_file.h"
#include "converter/compare/layout.h"
#include "converter/compare/names.h"
#include "converter/driver/samples/input_type.h"
#include "converter/driver/samples/sources.h"
#include "converter/formats/sdk/input_list.h"
#include "converter/formats/sdk/raw_folder.h"

namespace qconv {
namespace {

namespace fs = std::filesystem;

// The SDK looks from the current folder. A list that has moved with its files is found from its
// own.
std::string Located(const std::string& given, const std::string& list) {
  std::error_code error;
  const fs::path beside = fs::path(list).parent_path() / given;
  return !fs::exists(given, error) && fs::exists(beside, error) ? beside.string() : given;
}

absl::Status CheckSize(const TensorType& type, int64_t bytes) {
  const int64_t count = ElementCount(*type.shape);
  if (bytes == count * 4 || bytes == count * BytesOf(type.dtype)) return absl::OkStatus();
  return BadInput("it has ", bytes, " bytes, but the model takes ", ToString(*type.shape),
                  ", which is ", count * 4, " bytes as float32",
                  type.rank() > 0 && bytes * type.shape->front() == count * 4
                      ? "; the files of one batch are not joined, so save each batch as one file"
                      : "");
}

// The SDK's default is float32 for inputs of any type, and it stores a 64-bit integer as int32.
// Read as float32, an int32 from 1 to 2^23 is a tiny fraction, so the two cannot be mistaken for
// each other.
absl::StatusOr<Tensor> ReadRaw(const std::string& path, const TensorType& type,
                               const InputType& input) {
  ABSL_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(path));
  const std::string_view bytes = file->bytes();
  ABSL_RETURN_IF_ERROR(CheckSize(type, std::ssize(bytes)));
  if (std::ssize(bytes) != ElementCount(*type.shape) * 4) {
    return Tensor::FromBytes(type.dtype, *type.shape, bytes);
  }
  Tensor given = Tensor::FromBytes(DType::kFloat32, *type.shape, bytes);
  if (IsFloat(type.dtype) || (input.takes_codes() && !input.LookLikeCodes(given)))
    return input.Convert(given);
  const auto is_whole = [](float x) { return x == std::trunc(x); };
  const auto is_integer = [](float x) { return !std::isnormal(x); };
  if (!std::ranges::all_of(given.elements<float>(), is_whole)) {
    if (!std::ranges::all_of(given.elements<float>(), is_integer)) {
      return BadInput(
          "it holds neither whole float32 numbers nor int32 ones under 2^23, and the model takes ",
          NameOf(type.dtype), "; give the samples as an .npz");
    }
    given = Tensor::FromBytes(DType::kInt32, *type.shape, bytes);
  }
  Tensor cast = given.Cast(type.dtype);
  if (cast.ToDoubles() == given.ToDoubles()) return cast;
  return BadInput("it holds a number that does not fit ", NameOf(type.dtype));
}

// Whether the order of its numbers depends on where the channels are.
bool HasLayout(const Shape& shape) {
  return shape.size() >= 3 && shape[1] > 1 && ElementCount(shape, 2, shape.size()) > 1;
}

absl::StatusOr<std::vector<ListedSample>> ReadInputList(const std::string& path,
                                                        const std::vector<std::string>& inputs) {
  NameIndex index;
  for (size_t i = 0; i < inputs.size(); ++i) index.Add(inputs[i], i);
  const auto find = [&index](std::string_view name) {
    const std::optional<NameIndex::Match> match = index.Find(std::string(name));
    return match && match->likeness != Likeness::kStem ? std::optional(match->item) : std::nullopt;
  };
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok() || absl::StrContains(*text, '\0')) {
    return BadInput(
        "neither an .npz, an .npy nor an input list; save the samples with numpy.savez, or give "
        "the folder of their raw files");
  }
  ABSL_ASSIGN_OR_RETURN(std::vector<ListedSample> samples, ParseInputList(*text, {inputs, find}));
  for (ListedSample& sample : samples) {
    for (std::string& file : sample.paths) file = Located(file, path);
  }
  return samples;
}

}  // namespace

absl::StatusOr<DataSet> OpenRawFiles(const std::string& path, const Graph& graph,
                                     bool channel_last) {
  DataSet data{.stacked = true, .files = {path}};
  std::vector<TensorType> types;
  std::vector<InputType> inputs;
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    // A file holds one sample.
    TensorType& type = types.emplace_back(input.type);
    if (type.rank() > 0 && type.shape->front() == kDynamic) type.shape->front() = 1;
    if (!type.is_static()) {
      return BadInput(path, ": a raw file does not tell the shape of the input ",
                      Quoted(input.name), "; fix it with --input-shape");
    }
    inputs.emplace_back(graph, id);
    if (HasLayout(*type.shape)) data.layout_unknown.push_back(input.name);
  }
  const std::vector<std::string> names = graph.NamesOf(graph.inputs());
  std::error_code error;
  ABSL_ASSIGN_OR_RETURN(std::vector<ListedSample> samples,
                        Within(path, fs::is_directory(path, error) ? ListRawFolder(path, names)
                                                                   : ReadInputList(path, names)));
  data.size = std::ssize(samples);
  const auto place = [path](const ListedSample& sample, size_t input) {
    return sample.line == 0 ? sample.paths[input]
                            : absl::StrCat(path, ": line ", sample.line, ": ", sample.paths[input]);
  };
  // A bad file should not end a long run near its end.
  for (const ListedSample& sample : samples) {
    for (size_t i = 0; i < types.size(); ++i) {
      data.files.push_back(sample.paths[i]);
      ABSL_ASSIGN_OR_RETURN(const auto file,
                            Within(place(sample, i), MappedFile::Open(sample.paths[i])));
      ABSL_RETURN_IF_ERROR(
          Within(place(sample, i), CheckSize(types[i], std::ssize(file->bytes()))));
    }
  }
  data.next = [samples = std::move(samples), types, inputs, place, channel_last,
               done = size_t{0}]() mutable -> absl::StatusOr<Tensors> {
    const ListedSample& sample = samples[done++];
    Tensors tensors;
    for (size_t i = 0; i < types.size(); ++i) {
      ABSL_ASSIGN_OR_RETURN(
          const Tensor raw,
          Within(place(sample, i), ReadRaw(sample.paths[i], types[i], inputs[i])));
      tensors.push_back(channel_last && HasLayout(raw.shape()) ? FromChannelLast(raw) : raw);
    }
    return tensors;
  };
  return data;
}

}  // namespace qconv
