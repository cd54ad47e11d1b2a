#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/driver/samples/input_type.h"
#include "converter/driver/samples/sources.h"

namespace qconv {
namespace {

// How an array divides into samples.
struct Division {
  Shape sample;
  int64_t count = 1;
  bool stacked = true;
};

// For an input of [1,3,H,W], in the order of the tests below: [1,3,H,W], [N,1,3,H,W], [3,H,W],
// [N,3,H,W], and the batches of a data loader, [N,B,3,H,W].
std::optional<Division> Divide(const Shape& array, const TensorType& type) {
  const auto fits = [&](const Shape& shape) { return type.CompatibleWith({.shape = shape}); };
  if (fits(array)) return Division{array, 1, /*stacked=*/false};
  if (!array.empty() && fits({array.begin() + 1, array.end()}))
    return Division{{array.begin() + 1, array.end()}, array[0]};
  for (int leading = 0; leading <= 2 && leading <= std::ssize(array); ++leading) {
    Shape sample(array.begin() + leading, array.end());
    sample.insert(sample.begin(), 1);
    if (fits(sample)) return Division{sample, ElementCount(array, 0, leading), leading > 0};
  }
  return std::nullopt;
}

absl::Status WrongShape(const Shape& array, const TensorType& type) {
  const Shape& wanted = *type.shape;
  const bool is_channel_last = wanted.size() == 4 && array.size() >= 3 && array.back() == wanted[1];
  return BadInput("it has the shape ", ToString(array), ", but the model takes ", ToString(wanted),
                  is_channel_last ? "; it seems to be channel-last, so transpose it"
                                  : "; give that shape, with or without a first axis of samples");
}

// The array of one input.
struct Feed {
  std::string place;
  InputType type;
  NpyReader array;
  Shape sample;
};

absl::StatusOr<std::string> ArrayFor(const Value& input, const NamedArrays& arrays,
                                     const Graph& graph) {
  if (arrays.contains(input.name)) return input.name;
  const bool has_unnamed = arrays.contains(kUnnamedArray);
  if (has_unnamed && graph.inputs().size() == 1 && !arrays.contains("arr_1")) return kUnnamedArray;
  std::vector<std::string_view> others;
  for (const auto& [name, array] : arrays) {
    if (graph.Find(name) == ValueId::kNone || !graph.value(graph.Find(name)).is_input)
      others.emplace_back(name);
  }
  if (has_unnamed) {
    return BadInput(
        "an unnamed array is ambiguous unless it is the only one, for a model with one input; save "
        "an .npz with an array named after each of ",
        absl::StrJoin(graph.NamesOf(graph.inputs()), ", "));
  }
  return BadInput("there is no array for the input ", Quoted(input.name),
                  others.empty() ? "" : absl::StrCat(", only ", absl::StrJoin(others, ", ")),
                  "; name each array after its input");
}

}  // namespace

absl::StatusOr<DataSet> OpenArrays(const std::string& path, const NamedArrays& arrays,
                                   const Graph& graph) {
  DataSet data{.files = {path}};
  for (const auto& [name, array] : arrays) data.ignored.push_back(name);
  std::vector<Feed> feeds;
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    ABSL_ASSIGN_OR_RETURN(const std::string name, Within(path, ArrayFor(input, arrays, graph)));
    std::erase(data.ignored, name);
    ABSL_ASSIGN_OR_RETURN(NpyReader array, arrays.at(name));
    const std::string place = absl::StrCat(path, ": array ", Quoted(input.name));
    const std::optional<Division> division = Divide(array.shape(), input.type);
    if (!division) return Within(place, WrongShape(array.shape(), input.type));
    if (division->count == 0) return BadInput(place, ": it holds no samples; save at least one");
    if (!feeds.empty() && division->count != data.size) {
      return BadInput(place, " holds ", Counted(division->count, "sample"),
                      ", and those before it ", data.size, "; give every input the same number");
    }
    const InputType type(graph, id);
    ABSL_RETURN_IF_ERROR(Within(place, type.Convert(Tensor(array.dtype(), {0})).status()));
    data.size = division->count;
    data.stacked |= division->stacked;
    feeds.push_back({place, type, std::move(array), division->sample});
  }
  data.next = [feeds = std::move(feeds)]() mutable -> absl::StatusOr<Tensors> {
    Tensors sample;
    for (Feed& feed : feeds) {
      ABSL_ASSIGN_OR_RETURN(const Tensor given, Within(feed.place, feed.array.Read(feed.sample)));
      ABSL_ASSIGN_OR_RETURN(sample.emplace_back(), Within(feed.place, feed.type.Convert(given)));
    }
    return sample;
  };
  return data;
}

}  // namespace qconv
