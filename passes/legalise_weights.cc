#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/algorithm/container.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"
#include "passes/support/weight_grids.h"

namespace qconv {
namespace {

class WeightedOp {
 public:
  WeightedOp(Rewriter& rewriter, const Fact& fact, NodeId id)
      : rewriter_(rewriter),
        profile_(rewriter.profile()),
        graph_(rewriter.graph()),
        fact_(fact),
        node_(graph_.node(id)),
        weight_(graph_.value(node_.input(1))),
        rules_{*fact.weights, rewriter.ops().ChannelAxis(graph_, {id, 1}),
               HighestCode(profile_, node_.op, kWideWeight)} {
    if (node_.Int("group") > 1 && profile_.Find(&Fact::grouped_per_tensor, node_.op) != nullptr)
      rules_.channel_axis.reset();
  }

  absl::Status Restore() {
    const Encoding& grid = *weight_.encoding();
    const bool is_taken = TakesWeight(rules_.types, grid, rules_.channel_axis);
    if (grid.type().bits < kWideWeight.bits && MustBeWide()) {
      ABSL_ASSIGN_OR_RETURN(const Tensor numbers, weight_.SimulatedConstant().Materialize());
      return Move(fact_, WideWeightGrid(numbers, grid, rules_));
    }
    // The common cases need no look at the numbers.
    if (const Encoding shifted = grid.WithSign(true);
        !grid.type().is_signed && TakesWeight(rules_.types, shifted, rules_.channel_axis) &&
        NearestType(grid.per_tensor() ? rules_.types.per_tensor : rules_.types.per_channel,
                    grid.type().bits)
            .is_signed) {
      Edit edit = rewriter_.Begin(EditClass::kExact, "stored a symmetric weight as signed codes");
      edit.Cite(fact_);
      edit.SetState(node_.input(1), weight_.quant.Restated(shifted));
      return rewriter_.Commit(std::move(edit));
    }
    if (const std::optional<Encoding> expanded = ExpandedLpbqGrid(grid, rules_)) {
      // The two products of three factors differ by float32's rounding.
      Edit edit = rewriter_.Begin(
          EditClass::kRegrid, "multiplied an LPBQ weight's codes out, onto its channels' scales");
      edit.Cite(fact_);
      edit.Regrid(node_.input(1), *expanded, Origin::kTarget, fact_.id);
      return rewriter_.Commit(std::move(edit));
    }
    const Fact* widening = CauseOfWidening(grid, is_taken);
    const Fact* centring = profile_.Against(GroupedAsymmetricWeight, graph_, node_);
    const Fact* limit =
        grid.type() == kWideWeight ? profile_.Find(&Fact::highest_code, node_.op) : nullptr;
    if (is_taken && widening == nullptr && centring == nullptr && limit == nullptr)
      return absl::OkStatus();

    ABSL_ASSIGN_OR_RETURN(const Tensor numbers, weight_.SimulatedConstant().Materialize());
    if (widening != nullptr) return Move(*widening, WideWeightGrid(numbers, grid, rules_));
    if (!is_taken) return Move(fact_, NearestWeightGrid(numbers, grid, rules_));
    if (centring != nullptr)
      return Move(*centring, FreshWeightGrid(numbers, rules_, grid.type().bits));
    const std::vector<Interval> ranges = ChannelRanges(numbers, grid.granularity());
    for (size_t i = 0; i < ranges.size(); ++i) {
      if (std::round(ranges[i].hi / grid.scale(i)) > *limit->highest_code)
        return Move(*limit, WideWeightGrid(numbers, grid, rules_));
    }
    return absl::OkStatus();
  }

  absl::Status QuantizeAnew() {
    const int wanted = weight_.quant.unspecified()->bits;
    ABSL_ASSIGN_OR_RETURN(const Tensor numbers, weight_.constant->Materialize());
    if (!ChannelRanges(numbers, {})[0].bounded())
      return absl::OkStatus();  // it is reported as a hole
    const int unasked = MustBeWide() ? kWideWeight.bits : 8;
    ABSL_ASSIGN_OR_RETURN(const WeightGrid choice,
                          FreshWeightGrid(numbers, rules_, wanted == 0 ? unasked : wanted));
    const bool is_guess = wanted == 0 && Snap(numbers, choice.grid) != numbers;
    if (is_guess) {
      rewriter_.Report({Code::kWeightWithoutEntry, weight_.name,
                        absl::StrCat("this weight has no entry, so it was quantized to ",
                                     choice.grid.type().name(),
                                     " over its own range, which the simulation did not do"),
                        "give it an entry: a grid, or a float type to keep its op in float"});
    }
    Edit edit = rewriter_.Begin(EditClass::kRegrid,
                                "encoded a weight that had no encoding, over its own range");
    edit.Cite(fact_);
    if (is_guess) edit.MarkChoice(Choice::kWeight);
    edit.Regrid(node_.input(1), choice.grid, Origin::kDerived, "the range of its own numbers");
    return rewriter_.Commit(std::move(edit));
  }

 private:
  // A narrower grid of qconv's choice has cost accuracy.
  bool MustBeWide() const {
    return rewriter_.options().cautions.widened.contains(weight_.name) &&
           absl::c_linear_search(rules_.types.per_tensor, kWideWeight);
  }

  // Under a 16-bit input, a weight that cannot stay as it is loses least in 16 bits.
  const Fact* CauseOfWidening(const Encoding& grid, bool is_taken) const {
    const Encoding* input = graph_.value(node_.input(0)).encoding();
    if (input == nullptr || input->type().bits != kWideWeight.bits || grid.type() == kWideWeight ||
        !absl::c_linear_search(rules_.types.per_tensor, kWideWeight))
      return nullptr;
    if (!grid.symmetric()) return profile_.Find(&Fact::narrow_weights_symmetric, node_.op);
    const bool loses_its_scales =
        !is_taken && !grid.per_tensor() && grid.granularity().axis != rules_.channel_axis;
    return loses_its_scales ? &fact_ : nullptr;
  }

  absl::Status Move(const Fact& cause, const absl::StatusOr<WeightGrid>& choice) {
    ABSL_RETURN_IF_ERROR(choice.status());
    Edit edit =
        choice->error_steps == 0
            ? rewriter_.Begin(
                  EditClass::kExact,
                  "stored a weight's numbers, unchanged, in a type that the target takes")
            : rewriter_.Begin(EditClass::kRegrid,
                              "moved a weight to the nearest encoding that the target takes");
    edit.Cite(cause);
    edit.AllowError(std::max(choice->error_steps, 0.5));
    // Blocks are there to make a weight small, and 16 bits would make it four times as large.
    if (choice->error_steps > 0 &&
        weight_.encoding()->granularity().kind != Granularity::Kind::kBlocked)
      edit.MarkChoice(Choice::kWeight);
    edit.Regrid(node_.input(1), choice->grid, Origin::kTarget, cause.id);
    return rewriter_.Commit(std::move(edit));
  }

  Rewriter& rewriter_;
  const Profile& profile_;
  const Graph& graph_;
  const Fact& fact_;
  const Node& node_;
  const Value& weight_;
  WeightRules rules_;
};

}  // namespace

absl::Status LegaliseWeights(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    const Node& node = graph.node(id);
    const Fact* fact = rewriter.profile().Find(&Fact::weights, node.op);
    if (fact == nullptr || rewriter.ops().FloatOperands(graph, id, Role::kWeight).empty())
      return absl::OkStatus();
    const Value& weight = graph.value(node.input(1));
    const bool op_is_quantized =
        graph.value(node.input(0)).encoding() && graph.value(node.output()).encoding();
    if (op_is_quantized && TakesLpbq(rewriter.profile(), rewriter.ops(), graph, id))
      return absl::OkStatus();
    // A float op can take the weight as it is.
    if (weight.encoding() && weight.encoding()->granularity().kind == Granularity::Kind::kBlocked &&
        (!op_is_quantized || rewriter.profile().runs_float())) {
      rewriter.Decline(id, "blockwise-weight",
                       "its weight has a scale for each block, and is left as it is");
      return absl::OkStatus();
    }
    if (weight.encoding()) return WeightedOp(rewriter, *fact, id).Restore();
    return op_is_quantized && weight.quant.unspecified()
               ? WeightedOp(rewriter, *fact, id).QuantizeAnew()
               : absl::OkStatus();
  });
}

}  // namespace qconv
