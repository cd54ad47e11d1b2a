#include <string>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"

namespace qconv {

absl::Status CheckTarget(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    if (rewriter.profile().runs_float() || input.type.is_static() || input.uses.empty()) continue;
    rewriter.Report(
        {Code::kDynamicShape, input.name,
         absl::StrCat("this input is ", input.type.ToString(), ", and an NPU needs fixed sizes"),
         absl::StrCat("give its sizes with --input-shape ", ShellQuoted(input.name + "=..."))});
  }
  const Fact* no_float = rewriter.profile().Find(&Fact::no_float);
  for (const NodeId id : graph.Nodes()) {
    const Placement placement = Place(rewriter.profile(), rewriter.ops(), graph, id);
    const std::string& op = graph.node(id).op;
    if (no_float != nullptr && (placement.execution == Execution::kNotInteger ||
                                placement.execution == Execution::kFloatForLackOfGrid)) {
      rewriter.Report({Code::kNotInteger, graph.NameOf(id),
                       absl::StrCat("this ", op, " can run only on the CPU: ", placement.reason,
                                    ". ", no_float->says),
                       "change the op or its encodings, and quantize again"});
    } else if (placement.execution == Execution::kNotInteger) {
      rewriter.Report(
          {Code::kNotInteger, graph.NameOf(id),
           absl::StrCat("this ", op, " will run in float or on the CPU: ", placement.reason),
           "if that is not intended, change the op or its encodings, and quantize again"});
    } else if (placement.execution == Execution::kMiscomputed) {
      rewriter.Report({Code::kTargetMiscomputes, graph.NameOf(id),
                       absl::StrCat("the target accepts this ", op,
                                    " and may compute it wrongly: ", placement.reason),
                       "export the op in a form that keeps the rule, and compare the device's "
                       "results with `qconv run`"});
    }
  }
  return absl::OkStatus();
}

}  // namespace qconv
