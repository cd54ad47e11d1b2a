#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "converter/base/text.h"
#include "converter/ops/accumulator.h"
#include "converter/quant/grids.h"
#include "converter/target/legality.h"
#include "passes/builtin.h"
#include "passes/support/biases.h"
#include "passes/support/surgery.h"

namespace qconv {
namespace {

// For an op whose profile sets no limit: half of int32, which leaves the rest to its sum.
constexpr double kDefaultBiasLimit = 0x1p30;

// A power of two keeps the new grid a part of the old one.
float Doubled(float scale, double needed) {
  return scale * static_cast<float>(std::exp2(std::ceil(std::log2(needed / scale))));
}

// An op that adds a bias, or could, with everything else on a grid.
class BiasedOp {
 public:
  BiasedOp(Rewriter& rewriter, NodeId id)
      : rewriter_(rewriter), graph_(rewriter.graph()), id_(id), node_(graph_.node(id)) {}

  absl::Status Run() {
    if (node_.has_input(2) && Operand(2).constant) {
      ABSL_ASSIGN_OR_RETURN(const Tensor numbers, Operand(2).SimulatedConstant().Materialize());
      const int64_t channels = Channels();
      if (!ChannelRanges(numbers, {})[0].bounded() || !FitsChannels(channels, numbers.shape())) {
        rewriter_.Decline(id_, "parameters-misfit",
                          "its bias is not one finite number for each channel");
        return absl::OkStatus();
      }
      biases_ = SpreadOver(channels, numbers);
    }
    ABSL_RETURN_IF_ERROR(WidenWeight());
    return biases_.empty() ? absl::OkStatus() : SetBias();
  }

 private:
  const Value& Operand(size_t index) const { return graph_.value(node_.input(index)); }
  const Fact* Find(std::optional<double> Fact::* field) const {
    return rewriter_.profile().Find(field, node_.op);
  }

  int64_t Channels() const {
    const std::optional<int> axis = rewriter_.ops().ChannelAxis(graph_, {id_, 1});
    if (!axis || (*Operand(1).type.shape)[*axis] == kDynamic) return Operand(2).constant->size();
    return (*Operand(1).type.shape)[*axis] * (node_.Is("ConvTranspose") ? node_.Int("group") : 1);
  }

  // The weight's grid, with its one scale repeated for each channel if the target takes that.
  Encoding WeightByChannel() const {
    const Encoding& grid = *Operand(1).encoding();
    const Profile& profile = rewriter_.profile();
    const std::optional<int> axis = rewriter_.ops().ChannelAxis(graph_, {id_, 1});
    const bool needs_one_scale =
        node_.Int("group") > 1 && profile.Find(&Fact::grouped_per_tensor, node_.op) != nullptr;
    if (!grid.per_tensor() || !Operand(1).constant || !axis || needs_one_scale) return grid;
    const size_t channels = Operand(1).constant->shape()[*axis];
    const Encoding spread = Encoding::Make(grid.type(), Granularity::PerAxis(*axis),
                                           std::vector(channels, grid.scale()),
                                           std::vector(channels, grid.zero_point()))
                                .value_or(grid);
    return TakesWeight(*profile.Find(&Fact::weights, node_.op)->weights, spread, axis) ? spread
                                                                                       : grid;
  }

  // Only a channel whose weights are next to nothing, beside its bias or its output, needs this.
  absl::Status WidenWeight() {
    const Encoding weight = biases_.empty() ? *Operand(1).encoding() : WeightByChannel();
    const Encoding& output = *graph_.value(node_.output()).encoding();
    const double input_scale = Operand(0).encoding()->scale();
    std::vector<float> scales = weight.scales();
    const Fact* cause = nullptr;
    if (const Fact* fact = Find(&Fact::min_multiplier)) {
      const double needed = *fact->min_multiplier * output.scale() / input_scale;
      for (float& scale : scales) {
        if (scale >= needed) continue;
        scale = Doubled(scale, needed);
        cause = fact;
      }
    }
    if (const Fact* fact = Find(&Fact::bias_limit)) {
      for (size_t i = 0; i < biases_.size(); ++i) {
        // With narrow weights, the target may fold the output's zero point into the bias.
        const double folded = weight.type().bits <= 8 ? output.range().lo : 0;
        const double largest = std::max(std::abs(biases_[i]), std::abs(biases_[i] - folded));
        const double needed = largest / (*fact->bias_limit * input_scale);
        float& scale = scales[i % scales.size()];
        if (scale >= needed) continue;
        scale = Doubled(scale, needed);
        cause = fact;
      }
    }
    if (cause == nullptr) return absl::OkStatus();
    if (!Operand(1).constant) {
      rewriter_.Decline(
          id_, "bias-overflows",
          "its scales are too small for the target, and its weight is not a constant");
      biases_.clear();
      return absl::OkStatus();
    }
    ABSL_ASSIGN_OR_RETURN(const Encoding wider,
                          Encoding::Make(weight.type(), weight.granularity(), std::move(scales),
                                         weight.zero_points()));
    Edit edit = rewriter_.Begin(EditClass::kRegrid,
                                "raised the scale of a weight channel that is tiny beside its bias "
                                "or its output, so that nothing overflows");
    // One scale for all makes the other channels coarser too.
    if (wider.per_tensor()) edit.MarkChoice(Choice::kWeight);
    edit.Cite(*cause);
    edit.Regrid(node_.input(1), wider, Origin::kTarget, cause->id);
    return rewriter_.Commit(std::move(edit));
  }

  absl::Status SetBias() {
    const Encoding& weight = *Operand(1).encoding();
    const Shape shape = {std::ssize(biases_)};
    const Tensor numbers = Tensor::FromDoubles(DType::kFloat32, shape, biases_);
    std::vector<float> scales =
        SumScales(*Operand(0).encoding(), weight, weight.per_tensor() ? 1 : shape[0]);
    const Fact* fact = Find(&Fact::bias_limit);
    if (fact == nullptr) {  // the target honours this op's own bias scale, so that can give way
      const double needed = ChannelRanges(numbers, {})[0].magnitude() / kDefaultBiasLimit;
      for (float& scale : scales) scale = scale < needed ? Doubled(scale, needed) : scale;
    }
    const absl::StatusOr<Encoding> grid =
        CentredGrid(kBiasType, Granularity::PerAxis(0), std::move(scales));
    if (!grid.ok()) {
      rewriter_.Decline(id_, "bias-overflows", "input scale times weight scale is beyond float32");
      return absl::OkStatus();
    }
    const Quantized* present = Operand(2).quant.quantized();
    if (present && present->rounds_in_simulation() && present->encoding.SameCodes(*grid) &&
        Operand(2).type.shape == shape) {
      return absl::OkStatus();
    }

    Edit edit = rewriter_.Begin(EditClass::kRegrid,
                                "put a bias on int32, at input scale times weight scale");
    if (fact) edit.Cite(*fact);
    QuantState state = QuantState::On(*grid, Origin::kDerived, "input scale times weight scale");
    state.entry = Operand(2).quant.entry;
    edit.SetConstant(node_.input(2), Constant(numbers), std::move(state));
    return rewriter_.Commit(std::move(edit));
  }

  Rewriter& rewriter_;
  const Graph& graph_;
  NodeId id_;
  const Node& node_;
  std::vector<double> biases_;
};

bool IsQuantizedAroundBias(const Rewriter& rewriter, NodeId id) {
  const Graph& graph = rewriter.graph();
  const Node& node = graph.node(id);
  const OpDef* def = rewriter.ops().Find(node);
  if (def == nullptr || def->RoleOf(1) != Role::kWeight ||
      !rewriter.profile().Find(&Fact::weights, node.op)) {
    return false;
  }
  const Encoding* input = graph.value(node.input(0)).encoding();
  const Encoding* weight = graph.value(node.input(1)).encoding();
  const bool bias_kept_float =
      node.has_input(2) && std::holds_alternative<KeepFloat>(graph.value(node.input(2)).quant.form);
  return input != nullptr && input->per_tensor() && weight != nullptr &&
         (weight->per_tensor() || weight->per_axis()) &&
         graph.value(node.output()).encoding() != nullptr && !bias_kept_float;
}

}  // namespace

// AIMET simulates biases in float. This comes last because it depends on final grids.
absl::Status DeriveBiases(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  return ForEachNode(graph, [&](NodeId id) {
    return IsQuantizedAroundBias(rewriter, id) ? BiasedOp(rewriter, id).Run() : absl::OkStatus();
  });
}

}  // namespace qconv
