#include "converter/target/legality.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/ops/accumulator.h"
#include "converter/ops/qdq.h"

namespace qconv {
namespace {

using Finding = std::optional<Placement>;

bool IsListed(const std::vector<CodeType>& types, const Encoding& grid) {
  return absl::c_linear_search(types, grid.type()) && (!grid.type().is_signed || grid.symmetric());
}

// A list holds a value if each of its numbers is that value. An absent attribute holds any.
bool Holds(const Node& node, const std::string& name, const std::string& wanted) {
  const auto found = node.attributes.find(name);
  if (found == node.attributes.end()) return true;
  if (const auto* list = std::get_if<std::vector<int64_t>>(&found->second)) {
    return std::ranges::all_of(*list,
                               [&](int64_t number) { return absl::StrCat(number) == wanted; });
  }
  float number = 0;
  if (const auto* real = std::get_if<float>(&found->second)) {
    return absl::SimpleAtof(wanted, &number) && *real == number;
  }
  return ToString(found->second) == wanted;
}

std::vector<Placement> Listed(const Placement& placement) {
  return placement.execution == Execution::kInteger ? std::vector<Placement>()
                                                    : std::vector{placement};
}

class NodeCheck {
 public:
  NodeCheck(const Profile& profile, const OpRegistry& ops, const Graph& graph, NodeId id)
      : profile_(profile), ops_(ops), graph_(graph), id_(id), node_(graph.node(id)) {
    for (const Use use : ops.FloatOperands(graph, id, Role::kData)) {
      if (ComputedWeightFact(profile, ops, graph, use) == nullptr) {
        activations_.push_back(&Operand(use.operand));
      }
    }
    for (const ValueId output : node_.outputs) {
      if (output != ValueId::kNone && graph.value(output).is_float()) {
        activations_.push_back(&graph.value(output));
      }
    }
  }

  // Each check may rely on those before it.
  std::vector<Placement> Run() const {
    if (const absl::StatusOr<Encoding> grid =
            IsQdq(node_) ? GridOfQdq(graph_, node_) : Unsupported();
        grid.ok()) {
      return Listed(OwnQdq(*grid));
    }
    if (profile_.runs_float()) return Listed(AmongFloatOps());
    std::vector<Placement> objections;
    for (const auto check : {&NodeCheck::Op, &NodeCheck::Grids, &NodeCheck::Sizes,
                             &NodeCheck::Limits, &NodeCheck::Types, &NodeCheck::Weight,
                             &NodeCheck::Bias, &NodeCheck::OutputGrid, &NodeCheck::Hazards}) {
      const Finding finding = (this->*check)();
      if (!finding) continue;
      objections.push_back(*finding);
      if (finding->execution != Execution::kMiscomputed) break;
    }
    return objections;
  }

 private:
  const Value& Operand(size_t index) const { return graph_.value(node_.operands[index]); }

  static Placement Against(const Fact& fact, Execution execution = Execution::kNotInteger) {
    return {execution, absl::StrCat(fact.says, " (", fact.id, ")"), &fact};
  }

  // A Q or DQ that is left has codes that the model's caller, or another op, sees.
  Placement OwnQdq(const Encoding& grid) const {
    const Fact* only = profile_.Find(&Fact::only_int8);
    if (only != nullptr && grid.type() != CodeType{8, true}) return Against(*only);
    const Fact* centred = profile_.Find(&Fact::zero_centred);
    return centred != nullptr && !grid.symmetric() ? Against(*centred) : Placement{};
  }

  // Such a target needs grids only on the inputs of the few ops that it has integer kernels for.
  Placement AmongFloatOps() const {
    const Fact* kernels = node_.domain.empty() ? profile_.Find(&Fact::integer, node_.op) : nullptr;
    if (kernels == nullptr)
      return {Execution::kFloatAsUsual, absl::StrCat(profile_.name, " has no integer ", node_.op)};
    for (const Role role : {Role::kData, Role::kWeight}) {
      for (const Use use : ops_.FloatOperands(graph_, id_, role)) {
        if (Operand(use.operand).encoding() != nullptr) continue;
        return {
            kernels->ops.empty() ? Execution::kFloatAsUsual : Execution::kNotInteger,
            absl::StrCat(Quoted(Operand(use.operand).name), " has no grid that the target takes")};
      }
    }
    return {};
  }

  Finding Op() const {
    if (const Fact* fact = profile_.Find(&Fact::not_integer, node_.op);
        fact && node_.domain.empty())
      return Against(*fact);
    if (const Fact* fact =
            node_.Is("Cast") ? profile_.Find(&Fact::casts_from, node_.op) : nullptr) {
      const bool is_listed = absl::c_linear_search(*fact->casts_from, Operand(0).type.dtype);
      if (activations_.empty() || is_listed) return {};
      return Against(*fact);
    }
    if (node_.Is(kRequantize) ||
        (node_.domain.empty() && profile_.Find(&Fact::integer, node_.op))) {
      return {};
    }
    return Placement{Execution::kNotInteger, absl::StrCat(profile_.name, " is not known to run ",
                                                          node_.op, " in integers")};
  }

  Finding Grids() const {
    for (const ValueId id : node_.operands) {
      if (id == ValueId::kNone || graph_.value(id).type.dtype != DType::kUnknown) continue;
      return Placement{Execution::kNotInteger,
                       absl::StrCat("the type of ", Quoted(graph_.value(id).name), " is unknown")};
    }
    std::vector<const Value*> needed;
    for (const Role role : {Role::kData, Role::kWeight}) {
      for (const Use use : ops_.FloatOperands(graph_, id_, role)) {
        needed.push_back(&Operand(use.operand));
      }
    }
    needed.insert(needed.end(), activations_.begin(), activations_.end());
    for (const Value* value : needed) {
      if (value->quant.unspecified()) {
        return Placement{Execution::kFloatForLackOfGrid,
                         absl::StrCat(Quoted(value->name), " has no encoding")};
      }
      if (value->encoding() == nullptr) {
        return Placement{Execution::kNotInteger,
                         absl::StrCat(Quoted(value->name), " is ", value->quant.ToString())};
      }
    }
    for (const Role role : {Role::kLevel, Role::kParameter}) {
      for (const Use use : ops_.FloatOperands(graph_, id_, role)) {
        if (Operand(use.operand).constant) continue;
        return Placement{Execution::kNotInteger,
                         absl::StrCat("its parameter ", Quoted(Operand(use.operand).name),
                                      " is not a constant")};
      }
    }
    return {};
  }

  Finding Sizes() const {
    std::vector<ValueId> tensors = node_.outputs;
    for (const Use use : ops_.FloatOperands(graph_, id_, Role::kData))
      tensors.push_back(node_.operands[use.operand]);
    for (const ValueId id : tensors) {
      if (id == ValueId::kNone || !graph_.value(id).type.shape || graph_.value(id).type.is_static())
        continue;
      return Placement{
          Execution::kNotInteger,
          absl::StrCat("the sizes of ", Quoted(graph_.value(id).name), " are not fixed")};
    }
    return {};
  }

  Finding Limits() const {
    const std::optional<RankLimit> limit = RankLimitOf(profile_, graph_, node_);
    for (const Value* value : activations_) {
      if (limit && value->type.rank() > limit->rank) return Against(*limit->fact);
    }
    if (limit && limit->fact->max_dense_rank && node_.has_input(1) &&
        Operand(1).type.rank() > limit->rank)
      return Against(*limit->fact);
    const Fact* inputs = profile_.Find(&Fact::max_inputs, node_.op);
    if (inputs != nullptr && static_cast<double>(node_.inputs().size()) > *inputs->max_inputs) {
      return Against(*inputs);
    }
    const Fact* last = profile_.Find(&Fact::last_axis_only, node_.op);
    if (last != nullptr && !Operand(0).type.IsLastAxis(node_.Int("axis"))) return Against(*last);
    if (node_.has_input(3) && profile_.Find(&Fact::one_axis_at_a_time, node_.op) != nullptr) {
      return Placement{Execution::kNotInteger, "the target does not read its axes"};
    }
    const Fact* forms = profile_.Find(&Fact::forms, node_.op);
    if (forms == nullptr || HasForm(*forms->forms, node_)) return {};
    return Against(*forms, forms->forms->others_run_wrongly ? Execution::kMiscomputed
                                                            : Execution::kNotInteger);
  }

  Finding Types() const {
    const Fact* types = profile_.Find(&Fact::activation_types, node_.op);
    for (const Value* value : activations_) {
      const Encoding& grid = *value->encoding();
      if (!grid.per_tensor()) {
        return Placement{Execution::kNotInteger,
                         absl::StrCat(Quoted(value->name), " has more than one scale")};
      }
      if (node_.Is(kRequantize)) continue;
      if (types != nullptr && !absl::c_linear_search(*types->activation_types, grid.type())) {
        return Against(*types);
      }
      if (grid.type() != activations_[0]->encoding()->type()) {
        return Placement{Execution::kNotInteger,
                         absl::StrCat("it mixes ", activations_[0]->encoding()->type().name(),
                                      " and ", grid.type().name())};
      }
    }
    return {};
  }

  Finding Weight() const {
    const Fact* fact = profile_.Find(&Fact::weights, node_.op);
    if (fact == nullptr || !node_.has_input(1) || Operand(1).encoding() == nullptr ||
        activations_.empty()) {
      return {};
    }
    const Encoding& grid = *Operand(1).encoding();
    if (grid.type().bits > activations_[0]->encoding()->type().bits) {
      return Placement{Execution::kNotInteger, "its second input is wider than its first"};
    }
    const Fact* grouped = profile_.Find(&Fact::grouped_per_tensor, node_.op);
    if (grouped != nullptr && node_.Int("group") > 1 && !grid.per_tensor())
      return Against(*grouped);
    if (!Operand(1).constant) {
      return TakesComputedWeight(*fact->weights, grid) ? Finding()
                                                       : Against(*fact, Execution::kMiscomputed);
    }
    if (TakesLpbq(profile_, ops_, graph_, id_)) return {};
    return TakesWeight(*fact->weights, grid, ops_.ChannelAxis(graph_, {id_, 1})) ? Finding()
                                                                                 : Against(*fact);
  }

  Finding Bias() const {
    const OpDef* def = ops_.Find(node_);
    if (def == nullptr || !node_.has_input(2) || def->RoleOf(2) != Role::kBias ||
        !Operand(2).is_float()) {
      return {};
    }
    const Encoding* grid = Operand(2).encoding();
    if (!Operand(2).constant || grid == nullptr || grid->type() != kBiasType) {
      return Placement{Execution::kNotInteger, absl::StrCat("its bias ", Quoted(Operand(2).name),
                                                            " is not an int32 constant")};
    }
    const Fact* fact = profile_.Find(&Fact::bias_limit, node_.op);
    if (fact == nullptr) return {};
    const std::vector<float> scales =
        SumScales(*Operand(0).encoding(), *Operand(1).encoding(), Operand(2).constant->size());
    for (size_t i = 0; i < scales.size(); ++i) {
      if (std::abs(grid->scale(i % grid->scales().size()) - scales[i]) >
          kScaleRounding * scales[i]) {
        return Against(*fact, Execution::kMiscomputed);
      }
    }
    return {};
  }

  Finding OutputGrid() const {
    if (activations_.empty()) return {};
    const Encoding& output = *activations_.back()->encoding();
    const Fact* same = profile_.Find(&Fact::same_grid, node_.op);
    if (same && !output.SameGrid(*activations_.front()->encoding())) return Against(*same);
    if (const std::optional<NarrowGrid> narrow = FindNarrowGrid(profile_, graph_, node_)) {
      return Against(*narrow->fact, Execution::kMiscomputed);
    }
    const Fact* fixed = profile_.Find(&Fact::output_grid, node_.op);
    if (fixed != nullptr && fixed->output_grid->type() == output.type() &&
        !output.SameGrid(*fixed->output_grid)) {
      return Against(*fixed, Execution::kMiscomputed);
    }
    return {};
  }

  Finding Hazards() const {
    for (const Fact& fact : profile_.facts) {
      if (fact.Endangers(graph_, node_)) {
        return Against(fact, Execution::kMiscomputed);
      }
    }
    return {};
  }

  const Profile& profile_;
  const OpRegistry& ops_;
  const Graph& graph_;
  NodeId id_;
  const Node& node_;
  std::vector<const Value*> activations_;  // the float data inputs, then the float outputs
};

}  // namespace

std::vector<Placement> Objections(const Profile& profile, const OpRegistry& ops, const Graph& graph,
                                  NodeId id) {
  return NodeCheck(profile, ops, graph, id).Run();
}

Placement Place(const Profile& profile, const OpRegistry& ops, const Graph& graph, NodeId id) {
  std::vector<Placement> objections = Objections(profile, ops, graph, id);
  return objections.empty() ? Placement{} : std::move(objections.front());
}

bool HasForm(const Forms& forms, const Node& node) {
  return std::ranges::any_of(forms.accepted, [&](const auto& form) {
    return std::ranges::all_of(
        form, [&](const auto& pair) { return Holds(node, pair.first, pair.second); });
  });
}

std::optional<NarrowGrid> FindNarrowGrid(const Profile& profile, const Graph& graph,
                                         const Node& node) {
  for (const auto& [field, id] : {std::pair(&Fact::narrowest_output, node.output()),
                                  {&Fact::narrowest_input, node.input(0)}}) {
    const Fact* fact =
        node.domain.empty() && id != ValueId::kNone ? profile.Find(field, node.op) : nullptr;
    const Encoding* grid = fact ? graph.value(id).encoding() : nullptr;
    if (grid == nullptr) continue;
    const NarrowestGrid limit = *(fact->*field);
    if (grid->type() == limit.type && grid->range().hi - grid->range().lo < limit.span)
      return NarrowGrid{fact, limit, id};
  }
  return std::nullopt;
}

std::optional<RankLimit> RankLimitOf(const Profile& profile, const Graph& graph, const Node& node) {
  const Fact* any = profile.Find(&Fact::max_rank, node.op);
  const Fact* dense = profile.Find(&Fact::max_dense_rank, node.op);
  if (dense != nullptr && node.has_input(1)) {
    const Value& second = graph.value(node.input(1));
    const bool has_one_scale = second.encoding() != nullptr && second.encoding()->per_tensor();
    const bool is_dense =
        second.type.rank() == 1 || (second.constant && (second.type.rank() == 2 || !has_one_scale));
    if (is_dense && (any == nullptr || *dense->max_dense_rank < *any->max_rank))
      return RankLimit{dense, *dense->max_dense_rank};
  }
  if (any == nullptr) return std::nullopt;
  return RankLimit{any, *any->max_rank};
}

bool TakesWeight(const WeightTypes& types, const Encoding& grid, std::optional<int> channel_axis) {
  if (grid.per_tensor()) return IsListed(types.per_tensor, grid);
  return channel_axis && grid.granularity() == Granularity::PerAxis(*channel_axis) &&
         IsListed(types.per_channel, grid);
}

bool TakesLpbq(const Profile& profile, const OpRegistry& ops, const Graph& graph, NodeId id) {
  const Node& node = graph.node(id);
  const Value& weight = graph.value(node.input(1));
  const Encoding* grid = weight.encoding();
  const Fact* limit = profile.Find(&Fact::highest_lpbq_multiplier, node.op);
  if (grid == nullptr || !grid->lpbq() || limit == nullptr ||
      profile.Find(&Fact::reads_lpbq, node.op) == nullptr)
    return false;
  const auto endangers = [&](const Fact& fact) { return fact.Endangers(graph, node); };
  if (std::ranges::any_of(profile.facts, endangers)) return false;
  const Granularity& blocks = grid->granularity();
  return weight.constant && weight.type.rank() == 2 && grid->type() == CodeType{4, true} &&
         grid->lpbq()->channel_axis == ops.ChannelAxis(graph, {id, 1}) &&
         weight.constant->shape()[blocks.axis] % blocks.block_size == 0 &&
         std::ranges::max(grid->lpbq()->multipliers) <= *limit->highest_lpbq_multiplier;
}

int64_t HighestCode(const Profile& profile, std::string_view op, CodeType type) {
  const Fact* fact = profile.Find(&Fact::highest_code, op);
  return fact ? std::min(type.max(), static_cast<int64_t>(*fact->highest_code)) : type.max();
}

bool TakesComputedWeight(const WeightTypes& types, const Encoding& grid) {
  return grid.per_tensor() && IsListed(types.computed, grid);
}

const Fact* ComputedWeightFact(const Profile& profile, const OpRegistry& ops, const Graph& graph,
                               Use use) {
  const Node& node = graph.node(use.node);
  const OpDef* def = ops.Find(node);
  const bool computed = def != nullptr && def->RoleOf(use.operand) == Role::kWeight &&
                        !graph.value(node.operands[use.operand]).constant;
  return computed ? profile.Find(&Fact::weights, node.op) : nullptr;
}

}  // namespace qconv
