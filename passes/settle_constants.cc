#include <utility>

#include "converter/quant/grids.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

absl::Status Settle(Rewriter& rewriter, ValueId id) {
  const Value& value = rewriter.graph().value(id);
  const Quantized* quantized = value.quant.quantized();
  const bool never_filled =
      value.quant.unspecified() != nullptr && value.quant.entry != EntryId::kNone;
  if (never_filled || (quantized != nullptr && !quantized->rounds_in_simulation())) {
    Edit edit = rewriter.Begin(EditClass::kExact, "left a bias in float, as the simulation had it");
    edit.DropEncoding(id, "the simulation kept it in float, and so does the op that reads it");
    return rewriter.Commit(std::move(edit));
  }
  if (quantized == nullptr) return absl::OkStatus();

  const CodeType type = quantized->encoding.type();
  if (const Fact* fact = rewriter.profile().Find(&Fact::float_bias);
      fact != nullptr && type == kBiasType) {
    Edit edit =
        rewriter.Begin(EditClass::kExact, "wrote an int32 bias as the floats that it stands for");
    edit.Cite(*fact);
    Bake(edit, id, "the target takes biases in float");
    return rewriter.Commit(std::move(edit));
  }
  if (CodeType::Of(type.storage()) == type) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const Encoding wide,
                        WidenedGrid(quantized->encoding, CodeType::Of(type.storage())));
  Edit edit =
      rewriter.Begin(EditClass::kExact, "stored a constant's codes in the next type that ONNX has");
  Renumber(edit, id, wide);
  return rewriter.Commit(std::move(edit));
}

}  // namespace

// For the constants that no integer op has claimed.
absl::Status SettleConstants(Rewriter& rewriter) {
  for (const ValueId id : rewriter.graph().Values()) {
    if (rewriter.graph().value(id).constant) ABSL_RETURN_IF_ERROR(Settle(rewriter, id));
  }
  return absl::OkStatus();
}

}  // namespace qconv
