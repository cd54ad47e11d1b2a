#include "converter/check/number_findings.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "converter/analysis/clamps.h"
#include "converter/analysis/starvation.h"
#include "converter/base/status.h"
#include "converter/base/text.h"
#include "converter/ops/accumulator.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

// Integer kernels may differ from the simulation by this much anyway.
constexpr double kHarmlessSteps = 2;

class NumberExaminer {
 public:
  NumberExaminer(const ImporterView& view, const OpRegistry& ops, const Profile& profile)
      : view_(view), graph_(view.graph), ops_(ops), profile_(profile), ranges_(view.graph, ops) {}

  absl::StatusOr<Findings> Run() && {
    for (const NodeId id : graph_.Nodes()) {
      const Node& node = graph_.node(id);
      const Encoding* output = graph_.GridOf(node.output());
      if (output == nullptr || !output->per_tensor() || !node.domain.empty() ||
          view_.fused.contains(id))
        continue;
      ABSL_RETURN_IF_ERROR(JudgeBias(id, *output));
      JudgeOverruledGrid(id, *output);
      for (const Use use : ops_.FloatOperands(graph_, id, Role::kData)) {
        const Value& input = graph_.value(node.operands[use.operand]);
        if (input.encoding() == nullptr || !input.encoding()->per_tensor()) continue;
        if (!input.constant) JudgeClamp(use);
      }
    }
    for (const StarvedBranch& branch : StarvedBranches(graph_, ops_)) {
      Add(branch.concat, Severity::kWarning, Code::kStarvedBranch, branch.description,
          kRemedyForStarvation);
    }
    return std::move(findings_);
  }

 private:
  void Add(NodeId id, Severity severity, Code code, std::string cause,
           std::string remedy = "convert the model") {
    findings_.push_back(AboutNode(graph_, id, severity, code, std::move(cause), std::move(remedy)));
  }

  absl::Status JudgeBias(NodeId id, const Encoding& output) {
    const Node& node = graph_.node(id);
    const Fact* fact = profile_.Find(&Fact::bias_limit, node.op);
    const Encoding* input = graph_.GridOf(node.input(0));
    const Encoding* weight = graph_.GridOf(node.input(1));
    const Encoding* grid = graph_.GridOf(node.input(2));
    if (fact == nullptr || input == nullptr || weight == nullptr || grid == nullptr ||
        grid->type() != kBiasType)
      return absl::OkStatus();
    const Value& bias = graph_.value(node.input(2));
    if (!bias.constant) return absl::OkStatus();

    ABSL_ASSIGN_OR_RETURN(const Tensor numbers, bias.constant->Materialize());
    const std::vector<double> reals = numbers.ToDoubles();
    const std::vector<double> codes = InSteps(numbers, *grid);
    const std::vector<float> scales = SumScales(*input, *weight, numbers.size());
    double largest = 0;
    double steps = 0;
    for (size_t i = 0; i < codes.size(); ++i) {
      largest = std::max(largest, std::abs(codes[i]));
      steps = std::max(steps, std::abs(codes[i] * scales[i] - reals[i]) / output.scale());
    }
    const Quantized& state = *bias.quant.quantized();
    const std::string name =
        Quoted(state.origin == Origin::kTarget && graph_.Find(state.detail) != ValueId::kNone
                   ? state.detail
                   : bias.name);
    if (largest > *fact->bias_limit * (1 + kScaleRounding)) {
      const bool fits = largest < static_cast<double>(kBiasType.max()) * (1 - kScaleRounding);
      Add(id, fits ? Severity::kWarning : Severity::kError, Code::kBiasOverflow,
          absl::StrFormat(
              "the bias %s of this %s needs a code of 2^%.1f, %s", name, node.op,
              std::log2(largest),
              fits ? "which leaves its sum little room in int32" : "which int32 cannot hold"));
    }
    if (steps > kHarmlessSteps) {
      Add(id, Severity::kError, Code::kBiasScale,
          absl::StrFormat("the target reads the bias %s of this %s at input scale times weight "
                          "scale, %s, and is off by up to %.0f steps",
                          name, node.op,
                          view_.overruled.contains(node.input(0))
                              ? "after replacing the input's grid"
                              : "which is not its own",
                          steps));
    }
    return absl::OkStatus();
  }

  void JudgeOverruledGrid(NodeId id, const Encoding& output) {
    const Node& node = graph_.node(id);
    const auto given = view_.overruled.find(node.output());
    if (given == view_.overruled.end() || profile_.Find(&Fact::output_grid, node.op) == nullptr)
      return;
    const Interval range = given->second.range().Widened(kHarmlessSteps * output.scale());
    if (range.Contains(output.range()) &&
        output.range().Widened(kHarmlessSteps * output.scale()).Contains(given->second.range()))
      return;
    Add(id, Severity::kWarning, Code::kReplacedGrid,
        absl::StrCat("the target will replace the grid of this ", node.op, ", {",
                     given->second.ToString(), "}, by {", output.ToString(), "}"));
  }

  void JudgeClamp(Use use) {
    const Node& reader = graph_.node(use.node);
    const ValueId id = ClampedAt(graph_, ops_, reader.operands[use.operand]);
    const Value& clamped = graph_.value(id);
    // An absorbed clamp is no op of its own.
    const Node* producer = graph_.ProducerOf(id);
    const bool is_absorbed = view_.fused.contains(clamped.producer);
    if (is_absorbed) producer = graph_.ProducerOf(producer->input(0));
    const auto forgets = [&](const Fact& fact) {
      return fact.forgets_input_clamp && fact.AppliesTo(reader.op) && fact.AppliesAfter(producer);
    };
    const auto fact = std::ranges::find_if(profile_.facts, forgets);
    if (fact == profile_.facts.end() || !ClampMatters(graph_, ops_, ranges_, use)) return;
    // A range from calibration seldom clips. One that starts at zero stands for a Relu.
    const bool is_relu = producer != nullptr && clamped.encoding()->range().lo == 0 &&
                         graph_.GridOf(reader.output())->range().lo < 0 &&
                         ranges_.Produced(graph_.value(producer->output()).producer).lo < 0;
    Add(use.node, is_relu ? Severity::kError : Severity::kWarning, Code::kLostClamp,
        absl::StrCat(
            "this ", reader.op, " will see ", Quoted(clamped.name),
            is_relu ? " without its clamp at zero: " : " unclipped, should it leave its range: ",
            fact->says, " (", fact->id, ")"));
  }

  const ImporterView& view_;
  const Graph& graph_;
  const OpRegistry& ops_;
  const Profile& profile_;
  RangeAnalysis ranges_;
  Findings findings_;
};

}  // namespace

absl::StatusOr<Findings> FindNumberFaults(const ImporterView& view, const OpRegistry& ops,
                                          const Profile& profile) {
  return NumberExaminer(view, ops, profile).Run();
}

}  // namespace qconv
