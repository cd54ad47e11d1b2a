#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/driver/samples/data_set.h"
#include "converter/formats/npz.h"

namespace qconv {
namespace {

// NumPy's default types are wider than most models', so only a change of kind is refused.
absl::StatusOr<Tensor> AsInputType(const Tensor& array, DType wanted) {
  Tensor cast = array.Cast(wanted);
  const bool same_kind = IsFloat(array.dtype()) == IsFloat(wanted);
  if (same_kind && (IsFloat(wanted) || cast.ToInts() == array.ToInts())) return cast;
  return BadInput("it is ", NameOf(array.dtype()), ", but the model takes ", NameOf(wanted),
                  "; convert it with astype");
}

// The array of one input.
struct Feed {
  bool stacked() const { return type.shape && array.shape().size() == type.shape->size() + 1; }
  int64_t samples() const { return stacked() ? array.shape()[0] : 1; }
  Shape sample_shape() const {
    return {array.shape().begin() + (stacked() ? 1 : 0), array.shape().end()};
  }

  absl::Status Check() const {
    if (!type.CompatibleWith({.shape = sample_shape()})) {
      return BadInput("it has the shape ", ToString(array.shape()), ", but the model takes ",
                      ToString(*type.shape),
                      "; give that shape, with or without a first axis of samples");
    }
    ABSL_RETURN_IF_ERROR(AsInputType(Tensor(array.dtype(), {0}), type.dtype).status());
    return samples() > 0 ? absl::OkStatus() : BadInput("it holds no samples; save at least one");
  }

  absl::StatusOr<Tensor> Next() {
    ABSL_ASSIGN_OR_RETURN(const Tensor sample, array.Read(sample_shape()));
    return AsInputType(sample, type.dtype);
  }

  std::string place;
  TensorType type;
  NpyReader array;
};

}  // namespace

absl::StatusOr<DataSet> OpenArchivedSamples(const std::string& path, const Graph& graph) {
  ABSL_RETURN_IF_ERROR(CheckCanBeFed(graph));
  ABSL_ASSIGN_OR_RETURN(const auto arrays, OpenNpz(path));
  DataSet data{.files = {path}};
  for (const auto& [name, array] : arrays) {
    const ValueId id = graph.Find(name);
    if (id == ValueId::kNone || !graph.value(id).is_input) data.ignored.push_back(name);
  }
  std::vector<Feed> feeds;
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    if (!arrays.contains(input.name)) {
      return BadInput(
          path, ": there is no array for the input ", Quoted(input.name),
          data.ignored.empty() ? "" : absl::StrCat(", only ", absl::StrJoin(data.ignored, ", ")),
          "; name each array after its input");
    }
    const Feed& feed = feeds.emplace_back(absl::StrCat(path, ": array ", Quoted(input.name)),
                                          input.type, arrays.at(input.name));
    ABSL_RETURN_IF_ERROR(Within(feed.place, feed.Check()));
    data.size = feeds[0].samples();
    if (feed.samples() != data.size) {
      return BadInput(feed.place, " holds ", Counted(feed.samples(), "sample"),
                      ", and those before it ", data.size, "; give every input the same number");
    }
    data.stacked |= feed.stacked();
  }
  data.next = [feeds = std::move(feeds)]() mutable -> absl::StatusOr<Tensors> {
    Tensors sample;
    for (Feed& feed : feeds) {
      ABSL_ASSIGN_OR_RETURN(sample.emplace_back(), Within(feed.place, feed.Next()));
    }
    return sample;
  };
  return data;
}

}  // namespace qconv
