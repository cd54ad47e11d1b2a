#include "converter/compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "converter/base/status.h"
#include "converter/base/text.h"
#include "converter/compare/layout.h"
#include "converter/exec/baked_graph.h"
#include "converter/quant/grids.h"
#include "converter/quant/rounding.h"

namespace qconv {
namespace {

// The reference, fed the subject's tensors.
struct GuidedRun {
  Outcome outcome;
  absl::flat_hash_map<std::string, Reading> readings;
  absl::flat_hash_map<std::string, double> clipped;  // the share that each grid cuts off
};

// A tensor without a grid may be clamped early by the other side, to what its readers need. The
// next tensor shows whether that does harm.
bool IsOnlyClamped(const Tensor& expected, const Tensor& found) {
  if (expected.shape() != found.shape() || found.size() == 0) return false;
  const Interval ends = ChannelRanges(found, {})[0];
  const Interval range = ChannelRanges(expected, {})[0];
  const double slack = (ends.hi - ends.lo) / 64;
  if (!ends.bounded() || ends.Widened(slack).Contains(range)) return false;
  const std::vector<double> numbers = expected.ToDoubles();
  return std::ranges::equal(numbers, found.ToDoubles(), [&](double x, double y) {
    return std::abs(std::clamp(x, ends.lo, ends.hi) - y) <= slack;
  });
}

// A model that skips a rounding does not diverge by that. One that skips a clamp does.
Tensor RoundedIfInRange(const Tensor& numbers, const Encoding* grid) {
  if (grid == nullptr || !grid->per_tensor() || numbers.size() == 0) return numbers;
  return grid->range().Widened(grid->scale()).Contains(ChannelRanges(numbers, {})[0])
             ? Snap(numbers, *grid)
             : numbers;
}

// Whether most tensors of its rank were read in the same layout.
bool HasUsualLayout(const std::string& tensor, const GuidedRun& run) {
  if (!run.readings.contains(tensor)) return false;
  const Reading& own = run.readings.at(tensor);
  int balance = 0;
  for (const auto& [name, other] : run.readings) {
    if (other.numbers.rank() == own.numbers.rank())
      balance += other.was_channel_last == own.was_channel_last ? 1 : -1;
  }
  return balance > 0;
}

class Comparer {
 public:
  Comparer(const ComparisonRequest& request, Graph reference)
      : request_(request), graph_(std::move(reference)), pool_(request.threads) {
    for (const Fact& fact : request.profile.facts) {
      if (fact.output_grid) fixed_steps_.push_back(fact.output_grid->scale());
    }
  }

  absl::StatusOr<Comparison> Run() && {
    for (size_t sample = 0; sample < request_.samples.size(); ++sample) {
      request_.progress("comparing", result_.samples++, std::ssize(request_.samples));
      ABSL_RETURN_IF_ERROR(Measure(sample));
    }
    if (request_.mode == Mode::kFloat) {
      result_.first = FirstLoss(result_.tensors, request_.quantized, request_.wanted_db);
      return std::move(result_);
    }
    for (const auto& [tensor, error] : result_.tensors) {
      if (IsBeyondNoise(error)) result_.divergent.push_back(tensor);
    }
    if (!result_.divergent.empty()) {
      ABSL_ASSIGN_OR_RETURN(result_.first, Diagnose(result_.divergent.front()));
    }
    return std::move(result_);
  }

 private:
  Trial TrialOf(size_t sample) {
    return {graph_, request_.ops, pool_, request_.profile.ties(), request_.samples[sample]};
  }

  // `overrides` are fed in place of the subject's tensors.
  absl::StatusOr<GuidedRun> Guide(const Trial& trial, const Trace& overrides = {}) {
    GuidedRun run;
    absl::Status status;
    const auto feed = [&](const Value& value, const Tensor& expected) -> std::optional<Tensor> {
      if (overrides.contains(value.name)) return overrides.at(value.name);
      absl::StatusOr<std::optional<Reading>> reading = request_.subject.Read(value, expected);
      status.Update(reading.status());
      std::optional<Reading> found = reading.value_or(std::nullopt);
      if (!found) return std::nullopt;
      if (found->lacks_grid && request_.mode != Mode::kFloat)
        found->numbers = RoundedIfInRange(found->numbers, value.encoding());
      const bool is_hole = request_.mode != Mode::kFloat && value.is_float() &&
                           value.encoding() == nullptr && !value.is_output;
      if (is_hole && IsOnlyClamped(expected, found->numbers)) return std::nullopt;
      run.readings[value.name] = *found;
      return found->numbers.shape() == expected.shape() ? std::optional(found->numbers)
                                                        : std::nullopt;
    };
    const auto count_clipped = [&](const Value& value, const Tensor& unrounded) {
      if (const Encoding* grid = request_.quantized.GridOf(request_.quantized.Find(value.name)))
        run.clipped[value.name] = ClippedShare(unrounded, *grid);
    };
    ABSL_ASSIGN_OR_RETURN(
        run.outcome,
        trial.Run(graph_, request_.mode, {.observe = feed, .observe_unrounded = count_clipped}));
    ABSL_RETURN_IF_ERROR(status);
    return run;
  }

  // How much the tensors that the subject lacks blur what follows them, by their rounding alone.
  absl::StatusOr<Outcome> RunUnrounded(const Trial& trial, const GuidedRun& guided) const {
    const auto treat = [&](const Value& value, ValueId) {
      return value.constant || guided.readings.contains(value.name) ? Treatment::kRound
                                                                    : Treatment::kClampOnly;
    };
    const auto feed = [&](const Value& value, const Tensor& own) {
      const auto found = guided.readings.find(value.name);
      return found == guided.readings.end() || found->second.numbers.shape() != own.shape()
                 ? std::nullopt
                 : std::optional(found->second.numbers);
    };
    return trial.Run(graph_, Mode::kSimulated, {treat, feed});
  }

  // What each tensor that the subject lacks passes on to its readers.
  struct Gap {
    int roundings = 0;    // on the longest way
    std::string unknown;  // why its numbers are made up, if they are
  };

  // The compared tensors in order, each with the gap before it.
  std::vector<std::pair<ValueId, Gap>> ComparedTensors(const GuidedRun& guided) {
    std::vector<std::pair<ValueId, Gap>> compared;
    std::map<ValueId, Gap> gaps;
    result_.absent = 0;
    const auto visit = [&](ValueId id, Gap gap, bool computes) {
      const Value& value = graph_.value(id);
      if (guided.readings.contains(value.name)) {
        compared.emplace_back(id, std::move(gap));
        return;
      }
      result_.absent += static_cast<int>(value.encoding() != nullptr && !value.is_input);
      gap.roundings += static_cast<int>(computes && value.encoding() != nullptr);
      gaps[id] = std::move(gap);
    };
    for (const ValueId id : graph_.inputs()) visit(id, {}, /*computes=*/false);
    for (const NodeId id : graph_.Nodes()) {
      const Node& node = graph_.node(id);
      Gap gap;
      for (const ValueId operand : node.operands) {
        if (!gaps.contains(operand)) continue;
        gap.roundings = std::max(gap.roundings, gaps[operand].roundings);
        if (gap.unknown.empty()) gap.unknown = gaps[operand].unknown;
      }
      if (guided.outcome.unrunnable.contains(id)) gap.unknown = guided.outcome.unrunnable.at(id);
      if (!gap.unknown.empty()) result_.unchecked[graph_.NameOf(id)] = {node.op, gap.unknown};
      for (const ValueId output : node.outputs) {
        if (output != ValueId::kNone)
          visit(output, gap, request_.ops.FlowOf(node) != Flow::kSelects);
      }
    }
    std::erase_if(compared, [](const auto& row) { return !row.second.unknown.empty(); });
    return compared;
  }

  TensorError& ErrorOf(ValueId id) {
    const Value& value = graph_.value(id);
    const bool is_new = !result_.tensors.contains(value.name);
    TensorError& error = result_.tensors[value.name];
    if (!is_new) return error;
    error.is_output = value.is_output;
    const ValueId twin = request_.quantized.Find(value.name);
    if (const Encoding* grid = request_.quantized.GridOf(twin)) error.grid = *grid;
    // A clamp without a grid before it is one op with its producer.
    while (const Node* producer = graph_.ProducerOf(id)) {
      error.op = error.op.empty() ? producer->op : absl::StrCat(producer->op, " and ", error.op);
      for (const Use use :
           request_.ops.FloatOperands(graph_, graph_.value(id).producer, Role::kWeight)) {
        error.weight = graph_.value(producer->operands[use.operand]).name;
      }
      id = producer->input(0);
      if (!(producer->Is("Relu") || producer->Is("Clip")) ||
          result_.tensors.contains(graph_.value(id).name))
        break;
    }
    return error;
  }

  absl::Status Measure(size_t sample) {
    const Trial trial = TrialOf(sample);
    ABSL_RETURN_IF_ERROR(request_.subject.Select(sample, trial));
    ABSL_ASSIGN_OR_RETURN(const Outcome own, trial.Run(graph_, request_.mode));
    ABSL_ASSIGN_OR_RETURN(const GuidedRun guided, Guide(trial));
    const auto compared = ComparedTensors(guided);
    const bool has_gaps =
        request_.mode != Mode::kFloat &&
        std::ranges::any_of(compared, [](const auto& row) { return row.second.roundings > 0; });
    ABSL_ASSIGN_OR_RETURN(const Outcome unrounded,
                          has_gaps ? RunUnrounded(trial, guided) : guided.outcome);
    for (const auto& [id, gap] : compared) {
      const std::string& name = graph_.value(id).name;
      const Tensor& expected = *guided.outcome.Find(name);
      const auto or_expected = [&](const Outcome& outcome) {
        return outcome.Find(name) ? *outcome.Find(name) : expected;
      };
      TensorError& error = ErrorOf(id);
      error.hidden_roundings = std::max(error.hidden_roundings, gap.roundings);
      if (guided.clipped.contains(name))
        error.clipped = std::max(error.clipped, guided.clipped.at(name));
      error.Add(
          sample,
          {or_expected(own), expected, guided.readings.at(name).numbers, or_expected(unrounded)},
          fixed_steps_);
    }
    const std::string& answer = graph_.value(graph_.outputs().front()).name;
    result_.reference_answers.push_back(
        own.Find(answer) && own.unrunnable.empty() ? *own.Find(answer) : Tensor());
    result_.subject_answers.push_back(
        guided.readings.contains(answer) ? guided.readings.at(answer).numbers : Tensor());
    return absl::OkStatus();
  }

  // The nearest tensors before this one that were fed to the reference.
  std::vector<ValueId> FedBefore(ValueId start, const GuidedRun& guided) const {
    std::vector<ValueId> fed;
    std::set<ValueId> seen;
    for (std::vector<ValueId> pending = {start}; !pending.empty();) {
      const Node* producer = graph_.ProducerOf(pending.back());
      pending.pop_back();
      for (const ValueId id :
           producer != nullptr ? producer->inputs() : std::span<const ValueId>()) {
        if (id == ValueId::kNone || !seen.insert(id).second) continue;
        (graph_.value(id).is_input || guided.readings.contains(graph_.value(id).name) ? fed
                                                                                      : pending)
            .push_back(id);
      }
    }
    return fed;
  }

  bool IsPointwise(const Node* node) const {
    const OpDef* def = node == nullptr ? nullptr : request_.ops.Find(*node);
    return def != nullptr && (def->unary || def->broadcasts);
  }

  // Ops that work element by element pass a wrong layout on, unnoticed.
  ValueId WhereLayoutStarts(ValueId id, const GuidedRun& guided) const {
    const auto reading = [&](ValueId other) {
      return guided.readings.find(graph_.value(other).name);
    };
    while (const Node* producer = graph_.ProducerOf(id)) {
      const std::vector<ValueId> before = FedBefore(id, guided);
      const auto alike = [&](ValueId other) {
        return reading(other) != guided.readings.end() &&
               graph_.value(other).type == graph_.value(id).type &&
               reading(other)->second.was_channel_last == reading(id)->second.was_channel_last;
      };
      const auto direct = [&](ValueId other) {
        return absl::c_linear_search(producer->inputs(), other);
      };
      if (!IsPointwise(producer) || before.empty() || !std::ranges::all_of(before, alike) ||
          !std::ranges::all_of(before, direct))
        break;
      id = before.front();
    }
    return id;
  }

  // A raw file does not say its layout, so a tensor in the wrong one reads as sound. Its reader
  // then differs, and agrees once it is given the tensor in the other layout.
  absl::StatusOr<std::optional<Divergence>> BlameLayout(const Divergence& found, const Trial& trial,
                                                        const GuidedRun& guided) {
    const std::string& tensor = found.tensor;
    constexpr double kGainDecibels = 15;
    const auto own_decibels = [&](const GuidedRun& run) {
      NoiseMeter meter;
      if (!run.readings.contains(tensor)) return -Interval::kInfinity;
      meter.Add(*run.outcome.Find(tensor), run.readings.at(tensor).numbers);
      return meter.decibels();
    };
    for (const ValueId id : FedBefore(graph_.Find(tensor), guided)) {
      const std::string& name = graph_.value(id).name;
      const Tensor& fed = guided.readings.contains(name) ? guided.readings.at(name).numbers
                                                         : *guided.outcome.Find(name);
      // If the tensor itself is only in another order, a swap before it may fit by chance.
      if (!HasTwoLayouts(fed) || (found.cause == Cause::kLayout && HasUsualLayout(name, guided)))
        continue;
      for (const Tensor& other : {ToChannelLast(fed), FromChannelLast(fed)}) {
        ABSL_ASSIGN_OR_RETURN(const GuidedRun retry, Guide(trial, {{name, other}}));
        if (own_decibels(retry) <= std::max(own_decibels(guided), 0.0) + kGainDecibels) continue;
        return Divergence{
            graph_.value(WhereLayoutStarts(id, guided)).name, Cause::kLayout,
            absl::StrCat("its channels are first on one side and last on the other: ",
                         Quoted(tensor), " is right only if they are swapped"),
            graph_.value(id).is_input
                ? "transpose the raw input files, or convert with --preserve_io layout"
                : "look for a Transpose that is missing or added after it"};
      }
    }
    return std::nullopt;
  }

  absl::StatusOr<Divergence> Diagnose(const std::string& tensor) {
    const TensorError& error = result_.tensors[tensor];
    const Trial trial = TrialOf(error.worst_sample);
    ABSL_RETURN_IF_ERROR(request_.subject.Select(error.worst_sample, trial));
    ABSL_ASSIGN_OR_RETURN(const GuidedRun guided, Guide(trial));
    if (!guided.readings.contains(tensor))
      return Divergence{tensor, Cause::kOther, "it differs in some samples", "compare those alone"};
    Divergence divergence = Explain(
        tensor, error,
        {.expected = *guided.outcome.Find(tensor), .found = guided.readings.at(tensor).numbers});
    ABSL_ASSIGN_OR_RETURN(const std::optional<Divergence> layout,
                          BlameLayout(divergence, trial, guided));
    if (layout) return *layout;
    if (!request_.subject.shows_grids()) {
      for (const ValueId id : FedBefore(graph_.Find(tensor), guided)) {
        if (graph_.value(id).encoding() != nullptr)
          divergence.suspects.push_back(graph_.value(id).name);
      }
    }
    return divergence;
  }

  const ComparisonRequest& request_;
  Graph graph_;
  ThreadPool pool_;
  std::vector<double> fixed_steps_;
  Comparison result_;
};

}  // namespace

std::vector<std::string> Comparison::Worst(size_t most) const {
  std::vector<std::pair<double, std::string>> rest;
  for (const auto& [tensor, error] : tensors) rest.emplace_back(error.own.decibels(), tensor);
  std::ranges::stable_sort(rest, {}, &std::pair<double, std::string>::first);
  std::vector<std::string> worst;
  const auto add = [&](const std::string& tensor) {
    if (worst.size() < most && tensors.contains(tensor) && !absl::c_linear_search(worst, tensor))
      worst.push_back(tensor);
  };
  if (first) add(first->tensor);
  for (const std::string& tensor : divergent) add(tensor);
  for (const auto& [decibels, tensor] : rest) add(tensor);
  return worst;
}

absl::StatusOr<Comparison> Compare(const ComparisonRequest& request) {
  ABSL_ASSIGN_OR_RETURN(Graph reference, request.mode == Mode::kSimulated
                                             ? WithBakedConstants(request.reference)
                                             : request.reference);
  return Comparer(request, std::move(reference)).Run();
}

}  // namespace qconv
