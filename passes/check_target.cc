#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"

namespace qconv {
namespace {

void ReportDynamicInputs(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  for (const ValueId id : graph.inputs()) {
    const Value& input = graph.value(id);
    if (rewriter.profile().runs_float() || input.type.is_static() || input.uses.empty()) continue;
    rewriter.Report(
        {Code::kDynamicShape, input.name,
         absl::StrCat("this input is ", input.type.ToString(), ", and an NPU needs fixed sizes"),
         absl::StrCat("give its sizes with --input-shape ", ShellQuoted(input.name + "=..."),
                      ", or samples with --inputs")});
  }
}

// The fact by which a graph with this node does not compile, if there is one.
const Fact* CauseOfFailure(const Rewriter& rewriter, const Node& node, const Placement& placement) {
  for (const Fact& fact : rewriter.profile().facts) {
    if (fact.fails_to_compile && fact.Endangers(rewriter.graph(), node)) return &fact;
  }
  const bool leaves_integers = placement.execution == Execution::kNotInteger ||
                               placement.execution == Execution::kFloatForLackOfGrid;
  const bool may_run = placement.fact != nullptr && placement.fact->may_run;
  return leaves_integers && !may_run ? rewriter.profile().Find(&Fact::no_float) : nullptr;
}

}  // namespace

absl::Status CheckTarget(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  ReportDynamicInputs(rewriter);
  for (const NodeId id : graph.Nodes()) {
    const Placement placement = Place(rewriter.profile(), rewriter.ops(), graph, id);
    const std::string& op = graph.node(id).op;
    if (const Fact* fact = CauseOfFailure(rewriter, graph.node(id), placement)) {
      rewriter.Report({Code::kNotInteger, graph.NameOf(id),
                       absl::StrCat("this ", op, " cannot be compiled: ", placement.reason, ". ",
                                    fact->says, " (", fact->id, ")"),
                       "change the op or its encodings, and quantize again", Severity::kError});
    } else if (placement.execution == Execution::kNotInteger) {
      rewriter.Report(
          {Code::kNotInteger, graph.NameOf(id),
           absl::StrCat("this ", op, " will run in float or on the CPU: ", placement.reason),
           "if that is not intended, change the op or its encodings, and quantize again"});
    } else if (placement.execution == Execution::kMiscomputed) {
      rewriter.Report({Code::kTargetMiscomputes, graph.NameOf(id),
                       absl::StrCat("the target accepts this ", op,
                                    " and may compute it wrongly: ", placement.reason),
                       "export the op in a form that keeps the rule"});
    }
  }
  return absl::OkStatus();
}

}  // namespace qconv
