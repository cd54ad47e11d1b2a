// Before: y = x * (Erf(x / 1.414) + 1), whose factor 0.5 has gone into the next Conv
// After:  y = Gelu(x) * 2
//
// A simplifier folds factors, merges constants and swaps operands, so this goes by the numbers that
// the ops compute. What a rule of the profile finds is left to that rule.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/analysis/pointwise.h"
#include "converter/match/inner_values.h"
#include "converter/rewrite/replacement.h"
#include "passes/builtin.h"

namespace qconv {
namespace {

// A third of a 16-bit step.
constexpr double kTolerance = 5e-6;
// Where |x| exceeds this, each activation is within kTolerance of 0 or of x.
constexpr double kActiveReach = 8;
constexpr double kFarAway = 0x1p20;
constexpr int kProbes = 64;

using Function = std::function<std::vector<double>(const std::vector<double>&)>;

// For these activations, f(x) / x rises from 0 to a limit, the slope. Returns the slope, and the
// knee: the x at which f(x) / x = 0.75 * slope.
std::optional<std::pair<double, double>> SlopeAndKnee(const Function& f) {
  const std::vector<double> far = f({-kFarAway, kFarAway});
  if (far.empty() || !std::isnormal(far[1]) || !(std::abs(far[0]) <= kTolerance * std::abs(far[1])))
    return std::nullopt;
  const double slope = far[1] / kFarAway;
  Interval knee = {1 / kFarAway, kFarAway};
  for (int halving = 0; halving < 40; ++halving) {
    const double x = std::sqrt(knee.lo * knee.hi);
    (f({x}).at(0) / (slope * x) < 0.75 ? knee.lo : knee.hi) = x;
  }
  return std::pair(slope, knee.lo);
}

// y = outer * activation(inner * x)
struct Fit {
  Node activation;
  double inner;
  double outer;
};

double Tidied(double factor) { return std::abs(factor - 1) < kTolerance / 2 ? 1 : factor; }

std::optional<Fit> FitActivation(const Rewriter& rewriter, const Function& f) {
  const auto own = SlopeAndKnee(f);
  if (!own) return std::nullopt;
  const std::array<Node, 3> activations = {
      Node{.op = "Gelu", .attributes = {{"approximate", std::string("none")}}},
      Node{.op = "Gelu", .attributes = {{"approximate", std::string("tanh")}}},
      Node{.op = "HardSwish"}};
  for (const Node& activation : activations) {
    if (!rewriter.profile().HasIntegerKernel(activation.op)) continue;
    const Function known = [&](const std::vector<double>& points) {
      ThreadPool pool;
      const Tensors input = {Tensor::FromDoubles(DType::kFloat64, {std::ssize(points)}, points)};
      return rewriter.ops()
          .Find(activation)
          ->eval({activation, input, pool})
          .value()[0]
          .ToDoubles();
    };
    const double inner = Tidied(SlopeAndKnee(known).value().second / own->second);
    const double outer = Tidied(own->first / inner);
    // The probes lie close together where the activation bends, and then ever further out, to find
    // any clamp.
    std::vector<double> points;
    for (int i = -kProbes; i <= kProbes; ++i) {
      points.push_back(kActiveReach * i / kProbes);
      points.push_back(std::copysign(kActiveReach * std::exp2(std::abs(i) / 4.0), i));
    }
    const std::vector<double> expected = known(points);
    for (double& x : points) x /= inner;
    const auto agrees = [&](double found, double wanted) {
      return std::abs(found / outer - wanted) <= kTolerance * std::max(std::abs(wanted), 1.0);
    };
    if (std::ranges::equal(f(points), expected, agrees)) return Fit{activation, inner, outer};
  }
  return std::nullopt;
}

absl::Status Fuse(Rewriter& rewriter, const PointwiseGroup& group, Fit fit) {
  const Graph& graph = rewriter.graph();
  const NodeId last = group.nodes.back();
  const std::set<NodeId> inside(group.nodes.begin(), group.nodes.end());
  for (const NodeId id : std::span(group.nodes).first(group.nodes.size() - 1)) {
    std::optional<NearMiss> miss =
        ObstacleToFusing(graph, rewriter.ops(), id, inside, /*may_drop_entries=*/true);
    if (!miss) miss = CautionAgainstFusing(graph, rewriter.options().cautions, id);
    if (!miss) continue;
    rewriter.Decline(last, miss->code, miss->reason);
    return absl::OkStatus();
  }
  Replacement fused(rewriter, last, EditClass::kUnround,
                    "fused the ops that compute an activation, up to constant factors");
  for (const NodeId id : group.nodes) fused.edit().Remove(id);
  fused.edit().DropErasedEncodings("inside an activation that was fused");
  fused.edit().MarkFusion();
  Node node = std::move(fit.activation);
  node.operands = {fit.inner == 1 ? group.input
                                  : fused.Add({"Mul", {group.input, fused.Scalar(fit.inner)}})};
  if (fit.outer != 1) node = {"Mul", {fused.Add(node), fused.Scalar(fit.outer)}};
  return fused.Commit(std::move(node));
}

}  // namespace

absl::Status FuseScaledActivations(const std::vector<Rule>& rules, Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const OpRegistry& ops = rewriter.ops();
  const std::vector<NodeId> nodes = graph.Nodes();
  absl::flat_hash_map<NodeId, size_t> order;
  for (const NodeId id : nodes) order.emplace(id, order.size());
  for (const NodeId id : nodes | std::views::reverse) {
    const std::optional<PointwiseGroup> group =
        graph.contains(id) ? ForkedGroupAt(graph, ops, order, id) : std::nullopt;
    if (!group || group->nodes.size() < 3) continue;
    const Value& result = graph.value(graph.node(id).output());
    const auto is_found_by = [&](const Rule& rule) {
      const auto finds = [&](NodeId root) {
        const MatchResult found = MatchRule(rule, graph, ops, root);
        return found.match || (found.near_miss && found.near_miss->code.starts_with("inner-"));
      };
      // The group ends where its paths meet, and a rule may go on to the factor after that.
      const auto finds_more = [&](Use use) {
        const std::optional<Match> match = MatchRule(rule, graph, ops, use.node).match;
        return match && std::ranges::any_of(match->nodes,
                                            [&](const auto& node) { return node.first == id; });
      };
      return rule.mends.empty() && absl::c_linear_search(rewriter.profile().rules, rule.name) &&
             rule.replacement.size() == 1 &&
             absl::c_linear_search(std::array{"Gelu", "HardSwish"}, rule.replacement[0].op) &&
             (std::ranges::any_of(group->nodes, finds) ||
              (result.has_one_reader() && finds_more(*result.uses.begin())));
    };
    std::optional<Fit> fit = FitActivation(
        rewriter, [&](const std::vector<double>& points) { return group->At(graph, ops, points); });
    if (fit && std::ranges::none_of(rules, is_found_by))
      ABSL_RETURN_IF_ERROR(Fuse(rewriter, *group, *std::move(fit)));
  }
  return absl::OkStatus();
}

}  // namespace qconv
