#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// The narrowest of `types` with at least `bits`, the earliest among equals; failing that, the
// widest.
CodeType Nearest(const std::vector<CodeType>& types, int bits) {
  return std::ranges::min(types, {}, [&](CodeType type) {
    return std::pair(type.bits < bits, std::abs(type.bits - bits));
  });
}

struct Choice {
  Encoding grid;
  double error_steps;  // 0 if every number stays
};

// Zero point 0, with each channel's scale kept unless its codes overshoot by more than one.
// One too many is common: negating the lowest code of a symmetric grid gives it.
absl::StatusOr<Choice> Centre(const Tensor& numbers, const Encoding& grid, CodeType type) {
  const std::vector<Interval> ranges = ChannelRanges(numbers, grid.granularity());
  std::vector<float> scales = grid.scales();
  double error = 0;
  for (size_t i = 0; i < scales.size(); ++i) {
    const double overshoot =
        std::round(std::max(ranges[i].hi / scales[i] - static_cast<double>(type.max()),
                            static_cast<double>(type.min()) - ranges[i].lo / scales[i]));
    if (overshoot > 1) {
      scales[i] = static_cast<float>(ranges[i].magnitude() / static_cast<double>(type.max()));
    }
    if (overshoot > 0) error = std::max(error, overshoot > 1 ? 0.5 : 1.0);
  }
  ABSL_ASSIGN_OR_RETURN(Encoding centred, CentredGrid(type, grid.granularity(), std::move(scales)));
  return Choice{std::move(centred), error};
}

absl::StatusOr<Choice> Fresh(const Tensor& numbers, const WeightTypes& types,
                             std::optional<int> channel_axis, int bits) {
  const bool per_channel = channel_axis && !types.per_channel.empty();
  const CodeType type = Nearest(per_channel ? types.per_channel : types.per_tensor, bits);
  ABSL_ASSIGN_OR_RETURN(
      Encoding grid,
      type.is_signed
          ? SymmetricGrid(numbers, type.bits,
                          per_channel ? Granularity::PerAxis(*channel_axis) : Granularity{})
          : CoveringGrid(ChannelRanges(numbers, {})[0], type));
  return Choice{std::move(grid), 0.5};
}

absl::StatusOr<Choice> Choose(const Tensor& numbers, const Encoding& grid, const WeightTypes& types,
                              std::optional<int> channel_axis) {
  const int bits = grid.type().bits;
  if (!grid.per_tensor()) {
    const bool along_channels = channel_axis &&
                                grid.granularity() == Granularity::PerAxis(*channel_axis) &&
                                !types.per_channel.empty();
    return along_channels ? Centre(numbers, grid, Nearest(types.per_channel, bits))
                          : Fresh(numbers, types, channel_axis, std::max(bits, 8));
  }
  const CodeType nearest = Nearest(types.per_tensor, bits);
  if (nearest.bits < bits) return Fresh(numbers, types, std::nullopt, bits);
  for (const CodeType type : types.per_tensor) {
    if (type.bits != nearest.bits) continue;
    if (!type.is_signed) {
      ABSL_ASSIGN_OR_RETURN(Encoding wide, WidenedGrid(grid, type));
      return Choice{std::move(wide), 0};
    }
    ABSL_ASSIGN_OR_RETURN(Choice centred, Centre(numbers, grid, type));
    if (centred.error_steps == 0) return centred;
  }
  return Centre(numbers, grid, nearest);
}

absl::Status Restore(Rewriter& rewriter, const Fact& fact, ValueId id,
                     std::optional<int> channel_axis) {
  const Value& weight = rewriter.graph().value(id);
  const Encoding& grid = *weight.encoding();
  // The common case needs no look at the numbers: symmetric codes, written as unsigned.
  if (const Encoding shifted = grid.WithSign(true);
      !grid.type().is_signed && TakesWeight(*fact.weights, shifted, channel_axis) &&
      Nearest(grid.per_tensor() ? fact.weights->per_tensor : fact.weights->per_channel,
              grid.type().bits)
          .is_signed) {
    Edit edit = rewriter.Begin(EditClass::kExact, "stored a symmetric weight as signed codes");
    edit.Cite(fact);
    edit.SetState(id, weight.quant.Restated(shifted));
    return rewriter.Commit(std::move(edit));
  }
  if (TakesWeight(*fact.weights, grid, channel_axis)) return absl::OkStatus();

  ABSL_ASSIGN_OR_RETURN(const Tensor numbers, weight.SimulatedConstant().Materialize());
  ABSL_ASSIGN_OR_RETURN(const Choice choice, Choose(numbers, grid, *fact.weights, channel_axis));
  Edit edit =
      choice.error_steps == 0
          ? rewriter.Begin(EditClass::kExact,
                           "stored a weight's numbers, unchanged, in a type that the target takes")
          : rewriter.Begin(EditClass::kRegrid,
                           "moved a weight to the nearest grid that the target takes");
  edit.Cite(fact);
  edit.AllowError(std::max(choice.error_steps, 0.5));
  edit.Regrid(id, choice.grid, Origin::kTarget, fact.id);
  return rewriter.Commit(std::move(edit));
}

absl::Status QuantizeAnew(Rewriter& rewriter, const Fact& fact, ValueId id,
                          std::optional<int> channel_axis) {
  const Value& weight = rewriter.graph().value(id);
  const int wanted = weight.quant.unspecified()->bits;
  ABSL_ASSIGN_OR_RETURN(const Tensor numbers, weight.constant->Materialize());
  if (!ChannelRanges(numbers, {})[0].bounded()) {
    return absl::OkStatus();  // it stays a hole, and is reported
  }
  ABSL_ASSIGN_OR_RETURN(const Choice choice,
                        Fresh(numbers, *fact.weights, channel_axis, wanted == 0 ? 8 : wanted));
  if (wanted == 0 && Snap(numbers, choice.grid) != numbers) {
    rewriter.Report({Code::kWeightWithoutEntry, weight.name,
                     absl::StrCat("this weight has no entry, so it was quantized to ",
                                  choice.grid.type().name(),
                                  " over its own range, which the simulation did not do"),
                     "give it an entry: a grid, or a float type to keep its op in float"});
  }
  Edit edit = rewriter.Begin(EditClass::kRegrid,
                             "put a weight that had no grid on one over its own numbers");
  edit.Cite(fact);
  edit.Regrid(id, choice.grid, Origin::kDerived, "the range of its own numbers");
  return rewriter.Commit(std::move(edit));
}

}  // namespace

absl::Status LegaliseWeights(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    const Node& node = graph.node(id);
    const Fact* fact = rewriter.profile().Find(&Fact::weights, node.op);
    if (fact == nullptr || rewriter.ops().FloatOperands(graph, id, Role::kWeight).empty()) {
      return absl::OkStatus();
    }
    const Value& weight = graph.value(node.input(1));
    std::optional<int> axis = rewriter.ops().ChannelAxis(graph, {id, 1});
    if (weight.encoding() && weight.encoding()->granularity().kind == Granularity::Kind::kBlocked) {
      rewriter.Decline(id, "blockwise-weight",
                       "its weight has a scale for each block, and is left as it is");
      return absl::OkStatus();
    }
    if (weight.encoding()) return Restore(rewriter, *fact, node.input(1), axis);
    const bool op_is_quantized =
        graph.value(node.input(0)).encoding() && graph.value(node.output()).encoding();
    return op_is_quantized && weight.quant.unspecified()
               ? QuantizeAnew(rewriter, *fact, node.input(1), axis)
               : absl::OkStatus();
  });
}

}  // namespace qconv
