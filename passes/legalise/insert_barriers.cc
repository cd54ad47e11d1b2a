// Before: y = LeakyRelu(a)
// After:  y = LeakyRelu(Max(a, a))
//
// Max(a, a) changes no number, and no optimiser that is known looks through it.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converter/analysis/clamps.h"
#include "converter/base/text.h"
#include "converter/rewrite/remedy.h"
#include "passes/support/common_edits.h"
#include "passes/support/norm_tail.h"

namespace qconv {
namespace {

// A Clip whose grid reaches beyond one of its bounds.
bool ClipsInsideGrid(const Site& site) {
  if (site.OutputBits() == 0) return false;
  const Interval inside = site.OutputGrid()->range().Widened(-site.OutputGrid()->scale());
  const std::optional<Interval> passed = PassedRange(site.graph, site.node);
  return passed && !passed->Contains(inside);
}

// The Sigmoid's output, if the node is x * Sigmoid(x).
ValueId GateOfSilu(const Site& site) {
  for (int side = 0; side < 2 && site.node.Is("Mul"); ++side) {
    const Node* gate = site.graph.ProducerOf(site.node.input(side));
    if (gate != nullptr && gate->Is("Sigmoid") && gate->input(0) == site.node.input(1 - side))
      return site.node.input(side);
  }
  return ValueId::kNone;
}

bool IsImageSilu(const Site& site) {
  return site.OutputBits() == 16 && site.Output().type.rank() > 3 &&
         GateOfSilu(site) != ValueId::kNone;
}

bool IsSiluWithClippedGate(const Site& site) {
  const ValueId gate = GateOfSilu(site);
  return site.graph.GridOf(gate) != nullptr && site.judge.ranges().MayClip(gate);
}

bool IsUnlimitedNorm(const Site& site) {
  const std::optional<NormTail> tail = TailAfter(site.graph, site.node);
  return site.OutputBits() == 16 && !(tail && IsLimited(site.graph, *tail));
}

// Whether the node adds one constant number, and its grid may clip the sum.
bool IsClippedShift(const Site& site) {
  const auto is_one_number = [&](ValueId id) {
    return site.graph.value(id).constant && site.graph.value(id).constant->size() == 1;
  };
  return site.OutputGrid() != nullptr && std::ranges::any_of(site.node.inputs(), is_one_number) &&
         site.judge.ranges().MayClip(site.node.output());
}

// Whether the node's second operand has one number for each channel of its first.
bool IsChannelShift(const Site& site) {
  const Shape image = site.InputShape();
  const Shape shift = site.InputShape(1);
  return image.size() > 2 && shift.size() + 1 >= image.size() && shift.size() <= image.size() &&
         image[1] > 1 && ElementCount(shift) == image[1] &&
         shift[shift.size() + 1 - image.size()] == image[1];
}

bool HandsInputToOutput(const Site& site) {
  return std::ranges::any_of(site.node.outputs, [&](ValueId id) {
    if (id == ValueId::kNone || !site.graph.value(id).is_output) return false;
    while (IsHandedOn(site.graph, site.ops, id)) id = site.graph.ProducerOf(id)->input(0);
    return site.graph.value(id).is_input;
  });
}

bool IsBehindBarrier(const Graph& graph, ValueId id) {
  const Node* producer = graph.ProducerOf(id);
  return producer != nullptr && IsBarrier(graph, *producer);
}

// A Reshape of a product with a constant weight into square matrices, as wide as that weight.
bool MakesSquareProducts(const Site& site) {
  const Node* product = site.graph.ProducerOf(site.node.input(0));
  const Shape before = site.InputShape();
  const Shape after = site.Output().type.shape.value_or(Shape());
  if (product == nullptr || !(product->Is("MatMul") || product->Is("Gemm")) || before.empty() ||
      after.size() < 2)
    return false;
  return site.graph.value(product->input(1)).constant && after.back() == before.back() &&
         after[after.size() - 2] == before.back();
}

bool IsOnOneScale(const Value& value) {
  return !value.constant && value.encoding() != nullptr && value.encoding()->per_tensor();
}

// The node that the target runs to write the tensor. A clamp that its grid implies is no op there.
NodeId WriterOf(const Site& site, ValueId id) {
  const Node* clamp = site.graph.ProducerOf(id);
  const std::optional<Interval> passed =
      clamp != nullptr && site.profile.Find(&Fact::absorbed_clamp, clamp->op) != nullptr
          ? PassedRange(site.graph, *clamp)
          : std::nullopt;
  const bool is_absorbed = passed && LeavesAlone(*passed, site.graph.GridOf(id)->range()) &&
                           ShareGrid(site.graph.value(clamp->input(0)), site.graph.value(id));
  return site.graph.value(is_absorbed ? clamp->input(0) : id).producer;
}

std::optional<Violation> LostClamp(const Site& site, int operand) {
  const ValueId id = ClampedAt(site.graph, site.ops, site.node.input(operand));
  const NodeId writer = WriterOf(site, id);
  const auto forgets = [&](const Fact& fact) {
    return fact.forgets_input_clamp && fact.AppliesTo(site.node.op) &&
           fact.AppliesAfter(writer == NodeId::kNone ? nullptr : &site.graph.node(writer));
  };
  const auto fact = std::ranges::find_if(site.profile.facts, forgets);
  if (fact == site.profile.facts.end() ||
      !ClampMatters(site.graph, site.ops, site.judge.ranges(), {site.id, operand}, id))
    return std::nullopt;
  // A range from calibration seldom clips. One that starts at zero stands for a Relu.
  const bool is_relu = writer != NodeId::kNone && site.graph.GridOf(id)->range().lo == 0 &&
                       site.OutputGrid()->range().lo < 0 &&
                       site.judge.ranges().Produced(writer).lo < 0;
  Violation lost = Against(*fact, is_relu ? Effect::kWrong : Effect::kInexact);
  lost.reason = absl::StrCat(
      "it will see ", Quoted(site.graph.value(id).name),
      is_relu ? " without its clamp at zero: " : " unclipped, should it leave its range: ",
      lost.reason);
  return std::move(lost).AtOperand(operand).Called(Code::kLostClamp);
}

// Whether the node depends on a clamp that lies before the op that computes one of its operands.
bool NeedsEarlierClamp(const Site& site) {
  const Graph& graph = site.graph;
  return std::ranges::any_of(site.ops.FloatOperands(graph, site.id, Role::kData), [&](Use use) {
    const Value& operand = graph.value(ClampedAt(graph, site.ops, site.node.input(use.operand)));
    if (operand.producer == NodeId::kNone || IsBarrier(graph, graph.node(operand.producer)))
      return false;
    return std::ranges::any_of(graph.node(operand.producer).inputs(), [&](ValueId id) {
      return id != ValueId::kNone && IsOnOneScale(graph.value(id)) &&
             ShareGrid(graph.value(id), operand) &&
             ClampMatters(graph, site.ops, site.judge.ranges(), use,
                          ClampedAt(graph, site.ops, id));
    });
  });
}

Violations FindLostClamps(const Site& site) {
  Violations found;
  if (site.Find(&Fact::forgets_input_clamp) == nullptr) return found;
  for (const Use use : site.ops.FloatOperands(site.graph, site.id, Role::kData)) {
    if (!IsOnOneScale(site.Input(use.operand))) continue;
    if (std::optional<Violation> lost = LostClamp(site, use.operand))
      found.push_back(*std::move(lost));
  }
  return found;
}

absl::Status InsertBarrier(Rewriter& rewriter, const Site& site, const Violation& violation) {
  const Fact& fact = *violation.fact;
  const ValueId id = site.node.input(violation.operand);
  const Value& input = site.graph.value(id);
  if (!fact.AsksForBarrier() || !IsOnOneScale(input) || IsBehindBarrier(site.graph, id))
    return absl::OkStatus();
  Edit edit = rewriter.Begin(EditClass::kExact,
                             "put a barrier between two ops that the target would fuse wrongly");
  edit.Cite(fact);
  edit.Rewire({site.id, violation.operand},
              edit.Add({"Max", {id, id}}, input.name + "_barrier", CopiedFrom(input)));
  return rewriter.Commit(std::move(edit));
}

}  // namespace

Legalisation Fusions() {
  return {
      {{"lost-clamps", FindLostClamps},
       {.name = "always", .hazard = [](const Site& site) { return site.OutputBits() > 0; }},
       {.name = "sixteen-bits", .hazard = [](const Site& site) { return site.OutputBits() == 16; }},
       {.name = "clip-inside-grid", .hazard = ClipsInsideGrid},
       {.name = "earlier-clamp", .hazard = NeedsEarlierClamp},
       {.name = "image-silu", .hazard = IsImageSilu},
       {.name = "unlimited-norm", .hazard = IsUnlimitedNorm},
       {.name = "channel-shift", .hazard = IsChannelShift},
       {.name = "clipped-shift", .hazard = IsClippedShift},
       {.name = "clipped-silu", .hazard = IsSiluWithClippedGate},
       {.name = "input-to-output", .hazard = HandsInputToOutput},
       {.name = "square-products", .hazard = MakesSquareProducts}},
      Remedy{"insert-barriers",
             "Keeps apart the ops that the target fuses wrongly",
             {kAnyHazard, "lost-clamps"},
             {},
             InsertBarrier,
             nullptr,
             /*for_each_violation=*/true}};
}

}  // namespace qconv
