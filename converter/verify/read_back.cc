#include "converter/verify/read_back.h"

#include <set>
#include <utility>

#include "converter/base/text.h"
#include "converter/bind/bind.h"
#include "converter/bind/integer_ports.h"
#include "converter/bind/lift.h"
#include "converter/formats/aimet/encodings_reader.h"
#include "converter/formats/onnx/onnx_reader.h"

namespace qconv {
namespace {

// The float32 tensor behind the Cast takes the place of the 16-bit one.
absl::Status ReadPastCast(Graph& written, ValueId id) {
  const std::set<NodeId> borders = BordersOf(written.value(id));
  if (borders.empty()) return absl::OkStatus();
  const Node cast = written.node(*borders.begin());
  if (borders.size() > 1 || !cast.Is("Cast"))
    return ModelFault(Quoted(written.value(id).name), " is not cast to or from float32");
  const ValueId inner = cast.output() == id ? cast.input(0) : cast.output();
  written.RemoveNode(*borders.begin());
  written.Transfer(inner, id);
  written.RemoveValue(inner);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Graph> ReadBack(const Drafts& drafts, const Graph& final, const OpRegistry& ops) {
  ABSL_ASSIGN_OR_RETURN(LoadedModel loaded, ReadOnnx(drafts.model, {}, drafts.data));
  Graph& written = loaded.model.graph;
  std::vector<InputEntry> entries;
  ABSL_RETURN_IF_ERROR(LiftQdq(ops, written, entries, &final));
  if (!drafts.encodings.empty()) {
    ABSL_ASSIGN_OR_RETURN(const EncodingsFile file, ReadEncodings(drafts.encodings));
    ABSL_RETURN_IF_ERROR(BindEntries(file.entries, ops, written, entries, loaded.diagnostics));
  }
  for (const ValueId id : written.Values()) {
    if (!written.contains(id)) continue;
    const Value& value = written.value(id);
    const ValueId twin =
        value.is_input || value.is_output ? final.Find(value.name) : ValueId::kNone;
    if (twin == ValueId::kNone || final.value(twin).type.dtype != DType::kFloat32 ||
        value.type.dtype == DType::kFloat32)
      continue;
    ABSL_RETURN_IF_ERROR(value.is_float() ? ReadPastCast(written, id)
                                          : ReadCodesAsReals(written, id));
    written.SetType(id, {DType::kFloat32, value.type.shape, value.type.symbols});
  }
  return std::move(written);
}

}  // namespace qconv
