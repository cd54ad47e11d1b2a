#include "converter/check/op_findings.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/ops/qdq.h"
#include "converter/target/legality.h"

namespace qconv {
namespace {

constexpr const char* kConvertOrChange =
    "convert the model; if that does not mend it, change the op or its encodings";

bool IsMeantFloat(const Value& value) {
  return value.type.dtype == DType::kFloat16 || std::holds_alternative<KeepFloat>(value.quant.form);
}

class OpExaminer {
 public:
  OpExaminer(const ImporterView& view, const OpRegistry& ops, const Profile& profile)
      : view_(view), graph_(view.graph), ops_(ops), profile_(profile) {}

  Findings Run() && {
    for (const NodeId id : graph_.Nodes()) {
      if (view_.fused.contains(id)) {
        JudgeFused(id);
        continue;
      }
      if (graph_.node(id).Is(kRequantize)) {
        JudgeRequantize(id);
        continue;
      }
      for (const Placement& objection : Objections(profile_, ops_, graph_, id))
        Judge(id, objection);
    }
    for (const ValueId id : graph_.Values()) {
      if (holes_.contains(id)) ReportHole(graph_.value(id));
      if (view_.carried.contains(id)) ReportCarried(graph_.value(id));
    }
    return std::move(findings_);
  }

 private:
  void Add(NodeId id, Severity severity, Code code, std::string cause,
           std::string remedy = kConvertOrChange) {
    if (code == Code::kNotInteger) not_integer_.insert(id);
    findings_.push_back(AboutNode(graph_, id, severity, code, std::move(cause), std::move(remedy)));
  }

  std::vector<ValueId> TensorsAt(NodeId id) const {
    std::vector<ValueId> tensors = graph_.node(id).outputs;
    for (const Role role : {Role::kData, Role::kWeight}) {
      for (const Use use : ops_.FloatOperands(graph_, id, role))
        tensors.push_back(graph_.node(id).operands[use.operand]);
    }
    std::erase(tensors, ValueId::kNone);
    return tensors;
  }

  // An op that the target has, at a tensor that is float on purpose.
  bool IsFloatByDesign(NodeId id) const {
    const Node& node = graph_.node(id);
    const bool has_op = node.Is("Cast") ? graph_.value(node.input(0)).is_float()
                                        : profile_.Find(&Fact::integer, node.op) != nullptr;
    return has_op && profile_.Find(&Fact::no_float) == nullptr &&
           std::ranges::any_of(TensorsAt(id),
                               [&](ValueId tensor) { return IsMeantFloat(graph_.value(tensor)); });
  }

  void Judge(NodeId id, const Placement& objection) {
    const std::string& op = graph_.node(id).op;
    if (objection.execution == Execution::kFloatAsUsual) return;
    if (objection.execution == Execution::kMiscomputed) return JudgeMiscomputed(id, objection);
    if (IsFloatByDesign(id)) {
      if (op == "Cast") return;
      return Add(id, Severity::kWarning, Code::kFloatByDesign,
                 absl::StrCat("this ", op, " runs in float, as the model asks"),
                 "nothing, if the device has a float unit and the speed will do");
    }
    Add(id, Severity::kError, Code::kNotInteger,
        absl::StrCat("this ", op,
                     " will run in float, on the CPU or not at all: ", objection.reason));
    if (objection.execution != Execution::kFloatForLackOfGrid) return;
    for (const ValueId tensor : TensorsAt(id)) {
      if (graph_.value(tensor).is_float() && graph_.value(tensor).quant.unspecified() != nullptr)
        holes_.insert(tensor);
    }
  }

  void JudgeFused(NodeId id) {
    for (const ValueId input : graph_.node(id).inputs()) {
      if (input == ValueId::kNone || !not_integer_.contains(graph_.value(input).producer)) continue;
      return Add(id, Severity::kError, Code::kNotInteger,
                 absl::StrCat("this ", graph_.node(id).op, " will run in float: the ",
                              graph_.ProducerOf(input)->op,
                              " before it, which would absorb it, is not in integers"));
    }
  }

  void JudgeMiscomputed(NodeId id, const Placement& objection) {
    const Node& node = graph_.node(id);
    const Fact& fact = *objection.fact;
    if (fact.bias_limit) return;  // FindNumberFaults measures the harm
    if (!fact.weights) {
      return Add(id, Severity::kError, Code::kTargetMiscomputes,
                 absl::StrCat("the target accepts this ", node.op,
                              " and may compute it wrongly: ", objection.reason));
    }
    // A loss that the target cannot avoid is no fault of the model.
    const Value& operand = graph_.value(node.input(1));
    const int bits = operand.encoding()->type().bits;
    const bool avoidable =
        bits > 8 && std::ranges::count(fact.weights->computed, bits, &CodeType::bits) > 0;
    Add(id, avoidable ? Severity::kError : Severity::kWarning, Code::kAddedConversion,
        absl::StrCat("the target will convert ", Quoted(operand.name), ", the ",
                     operand.encoding()->type().name(), " second operand of this ", node.op,
                     ", to 8 bits on a grid of its own choice (", fact.id, ")"));
  }

  void JudgeRequantize(NodeId id) {
    const Encoding* from = graph_.value(graph_.node(id).input(0)).encoding();
    const Encoding* to = graph_.value(graph_.node(id).output()).encoding();
    const Fact* fact = profile_.Find(&Fact::clip_between_grids);
    if (fact == nullptr || from == nullptr || to == nullptr || from->type() != to->type() ||
        from->SameGrid(*to))
      return;
    findings_.push_back({{Code::kAddedConversion, graph_.NameOf(id),
                          absl::StrCat("two grids of one type follow each other here, and the "
                                       "importer may merge them into a third (",
                                       fact->id, ")"),
                          kConvertOrChange},
                         Severity::kWarning});
  }

  // What importers do with Q/DQ nodes is known. With an encodings file, some calibrate such a
  // tensor anew.
  void ReportCarried(const Value& value) {
    if (value.quant.quantized()->origin == Origin::kLifted) return;
    findings_.push_back({{Code::kMissingEncoding, value.name,
                          "it has no entry, so the converter will give it its neighbour's grid, or "
                          "calibrate one in silence",
                          "convert the model"}});
  }

  void ReportHole(const Value& value) {
    std::string what = value.constant ? "constant" : "input";
    if (value.producer != NodeId::kNone)
      what = absl::StrCat("output of ", graph_.node(value.producer).op);
    findings_.push_back(
        {{Code::kMissingEncoding, value.name,
          absl::StrCat("this ", what,
                       " has no encoding, so the importer will choose one or leave it in float"),
          "convert the model; if that does not mend it, add an entry, set a range with --config, "
          "or give --calibrate"}});
  }

  const ImporterView& view_;
  const Graph& graph_;
  const OpRegistry& ops_;
  const Profile& profile_;
  Findings findings_;
  std::set<ValueId> holes_;
  std::set<NodeId> not_integer_;
};

// How many DQs stand between a constant and this tensor, with nothing but Qs among them.
int DequantizersAbove(const Graph& graph, ValueId id) {
  int count = 0;
  for (const Node* node = graph.ProducerOf(id); node != nullptr && IsQdq(*node);
       node = graph.ProducerOf(id)) {
    count += static_cast<int>(node->Is(kDequantize));
    id = node->input(0);
  }
  return graph.ConstantBehind(id) == nullptr ? 0 : count;
}

}  // namespace

Findings FindOpFaults(const ImporterView& view, const OpRegistry& ops, const Profile& profile) {
  return OpExaminer(view, ops, profile).Run();
}

Findings FindRequantizedConstants(const Graph& source) {
  Findings findings;
  for (const NodeId id : source.Nodes()) {
    const Node& node = source.node(id);
    for (const ValueId input : node.inputs()) {
      if (IsQdq(node) || input == ValueId::kNone || DequantizersAbove(source, input) < 2) continue;
      findings.push_back(AboutNode(
          source, id, Severity::kError, Code::kRequantizedConstant,
          absl::StrCat("this ", node.op, " reads the constant ", Quoted(source.value(input).name),
                       " through two Q/DQ pairs, so the importer takes it for an activation, and "
                       "refuses the op or runs it in float"),
          "convert the model"));
    }
  }
  return findings;
}

}  // namespace qconv
