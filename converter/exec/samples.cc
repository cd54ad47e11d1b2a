#include "converter/exec/samples.h"

#include <cstddef>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converter/base/text.h"

namespace qconv {
namespace {

// NumPy's default types are wider than most models', so only a change of kind is refused.
absl::StatusOr<Tensor> AsInputType(const Tensor& array, DType wanted) {
  if (BitsOf(wanted) == 0) {
    return Unsupported("inputs of type ", NameOf(wanted), " are not supported");
  }
  Tensor cast = array.Cast(wanted);
  const bool same_kind = IsFloat(array.dtype()) == IsFloat(wanted);
  if (same_kind && (IsFloat(wanted) || cast.ToInts() == array.ToInts())) return cast;
  return BadInput("it is ", NameOf(array.dtype()), ", but the model takes ", NameOf(wanted),
                  "; convert it with astype");
}

absl::StatusOr<Tensors> SplitArray(const Tensor& raw, const TensorType& type, bool stacked) {
  const Shape shape(raw.shape().begin() + (stacked ? 1 : 0), raw.shape().end());
  if (!type.CompatibleWith({.shape = shape})) {
    return BadInput("it has the shape ", ToString(raw.shape()), ", but the model takes ",
                    ToString(*type.shape),
                    "; give that shape, with or without a first axis of samples");
  }
  ABSL_ASSIGN_OR_RETURN(const Tensor array, AsInputType(raw, type.dtype));
  if (!stacked) return Tensors{array};
  if (array.shape()[0] == 0) return BadInput("it holds no samples; save at least one");
  const size_t length = array.bytes().size() / array.shape()[0];
  Tensors samples;
  for (int64_t i = 0; i < array.shape()[0]; ++i) {
    samples.push_back(
        Tensor::FromBytes(array.dtype(), shape, array.bytes().substr(i * length, length)));
  }
  return samples;
}

}  // namespace

absl::StatusOr<Samples> SplitSamples(const Graph& graph, const NamedTensors& arrays) {
  Samples samples{.runs = {{}}};
  for (const auto& [name, array] : arrays) {
    const ValueId id = graph.Find(name);
    if (id == ValueId::kNone || !graph.value(id).is_input) samples.ignored.push_back(name);
  }
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    const auto array = arrays.find(input.name);
    if (array == arrays.end()) {
      return BadInput("there is no array for the input ", Quoted(input.name),
                      samples.ignored.empty()
                          ? ""
                          : absl::StrCat(", only ", absl::StrJoin(samples.ignored, ", ")),
                      "; name each array after its input");
    }
    const bool stacked = input.type.shape && array->second.rank() == input.type.shape->size() + 1;
    ABSL_ASSIGN_OR_RETURN(const Tensors parts,
                          Within(absl::StrCat("array ", Quoted(input.name)),
                                 SplitArray(array->second, input.type, stacked)));
    if (id == graph.inputs().front()) samples.runs.resize(parts.size());
    if (parts.size() != samples.runs.size()) {
      return BadInput("array ", Quoted(input.name), " holds ", Counted(std::ssize(parts), "sample"),
                      ", and those before it ", samples.runs.size(),
                      "; give every input the same number");
    }
    samples.stacked |= stacked;
    for (size_t i = 0; i < parts.size(); ++i) samples.runs[i].push_back(parts[i]);
  }
  return samples;
}

absl::StatusOr<Tensor> Stack(const Tensors& tensors) {
  std::string bytes;
  for (const Tensor& tensor : tensors) {
    if (tensor.shape() != tensors[0].shape() || tensor.dtype() != tensors[0].dtype()) {
      return Unsupported("results of the shapes ", ToString(tensors[0].shape()), " and ",
                         ToString(tensor.shape()), " cannot be stacked");
    }
    bytes += tensor.bytes();
  }
  Shape shape = tensors[0].shape();
  shape.insert(shape.begin(), std::ssize(tensors));
  return Tensor::FromBytes(tensors[0].dtype(), shape, bytes);
}

}  // namespace qconv
