#include "converter/proof/barrier_search.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "converter/proof/barriers.h"
#include "converter/proof/culprit.h"
#include "converter/proof/parts.h"
#include "converter/verify/seeding.h"

namespace qconv {
namespace {

using Barriers = std::vector<Barrier>;

constexpr uint32_t kSamplesForOutliers = 16;
// In ops: from a GroupNorm's barrier to that of the SiLU after it.
constexpr int kNear = 6;

TensorNames Joined(TensorNames names, std::span<const Barrier> barriers) {
  for (const Barrier& barrier : barriers) names.insert(barrier.tensor);
  return names;
}

// What a try without some barriers has shown.
enum class Loss : uint8_t {
  kNone,
  kSome,  // a few decibels, which other data may lose at other barriers
  kRuin,
  kUntried,
};

using TryWithout = std::function<absl::StatusOr<Loss>(const TensorNames&)>;

// Drops the barriers at once or, failing that, by halves.
absl::Status SiftByHalves(std::span<const Barrier> barriers, const TryWithout& try_without,
                          TensorNames& dropped, TensorNames& untried) {
  if (barriers.empty()) return absl::OkStatus();
  TensorNames all = Joined(dropped, barriers);
  ABSL_ASSIGN_OR_RETURN(const Loss loss, try_without(all));
  if (loss == Loss::kNone) dropped = std::move(all);
  if (loss == Loss::kUntried) untried = Joined(std::move(untried), barriers);
  if (loss == Loss::kNone || loss == Loss::kUntried || barriers.size() == 1)
    return absl::OkStatus();
  const size_t half = barriers.size() / 2;
  ABSL_RETURN_IF_ERROR(SiftByHalves(barriers.first(half), try_without, dropped, untried));
  return SiftByHalves(barriers.subspan(half), try_without, dropped, untried);
}

// The ops around some barriers.
struct Surroundings {
  Graph part;
  Barriers barriers;
};

std::vector<Surroundings> Surround(const Graph& graph, const OpRegistry& ops,
                                   const Barriers& barriers) {
  const std::vector<NodeSet> groups = Groups(graph, ops);
  std::map<NodeId, size_t> group_of;
  for (size_t i = 0; i < groups.size(); ++i) {
    for (const NodeId id : groups[i]) group_of[id] = i;
  }
  std::map<size_t, Barriers> by_group;
  for (const Barrier& barrier : barriers) by_group[group_of[barrier.node]].push_back(barrier);
  std::vector<Surroundings> all;
  for (const auto& [group, members] : by_group) {
    NodeSet readers;
    for (const Barrier& barrier : members) {
      for (const Use use : graph.value(graph.node(barrier.node).output()).uses)
        readers.insert(use.node);
    }
    NodeSet nodes = WithReaders(graph, ops, readers, kFurthestReader);
    nodes.insert(groups[group].begin(), groups[group].end());
    // A group that had grown too large may have ended just before a barrier.
    for (const Barrier& barrier : members) {
      const NodeId before = graph.value(graph.Find(barrier.tensor)).producer;
      if (before != NodeId::kNone) nodes.insert(before);
    }
    all.push_back({PartOf(graph, nodes), members});
  }
  return all;
}

class BarrierSearch {
 public:
  BarrierSearch(Examiner& examiner, const Variant& variant, const Exam* baseline)
      : examiner_(examiner), variant_(variant), baseline_(baseline) {}

  absl::StatusOr<BarrierVerdicts> Run() && {
    Barriers plain;
    Barriers guarding;
    const Barriers all = BarriersOf(variant_, examiner_.request().profile);
    const bool outliers_matter = DoOutliersMatter(all);
    for (const Barrier& barrier : all) {
      if (barrier.guards == Clamp::kOfOutliers && outliers_matter) {
        kept_.push_back(barrier);
      } else {
        (!barrier.guards || barrier.guards == Clamp::kOfOutliers ? plain : guarding)
            .push_back(barrier);
      }
    }
    ABSL_ASSIGN_OR_RETURN(const Loss at_once, TryWhole(Joined({}, plain)));
    if (at_once == Loss::kNone) needless_ = Joined({}, std::exchange(plain, {}));
    // One fact after another, since a barrier that stays may make the next one needed.
    while (!plain.empty()) {
      const std::string fact = plain.front().fact;
      const auto others = std::ranges::stable_partition(
          plain, [&](const Barrier& one) { return one.fact == fact; });
      ABSL_RETURN_IF_ERROR(SiftFact({plain.begin(), others.begin()}));
      std::copy_if(plain.begin(), others.begin(), std::back_inserter(kept_),
                   [&](const Barrier& one) { return !needless_.contains(one.tensor); });
      plain.erase(plain.begin(), others.begin());
    }
    ABSL_ASSIGN_OR_RETURN(const TensorNames likely, SiftGuards(guarding));
    ABSL_RETURN_IF_ERROR(Confirm(guarding, likely));
    return BarrierVerdicts{std::move(needless_), static_cast<int>(untried_.size())};
  }

 private:
  // One made-up sample may have none, so many are run, on the executor alone. The user's samples
  // are taken to show the outliers of the user's data.
  bool DoOutliersMatter(Barriers barriers) {
    const ProofRequest& request = examiner_.request();
    std::erase_if(barriers, [](const Barrier& one) { return one.guards != Clamp::kOfOutliers; });
    if (barriers.empty() || baseline_ == nullptr || !request.samples.empty()) return false;
    std::map<std::string, NoiseMeter> losses;
    for (uint32_t number = 0; number < kSamplesForOutliers; ++number) {
      const Stimulus sample{
          SeededInputs(request.input, variant_.graph(), variant_.journal, request.ops, {number})};
      if (!MeasureUnclamped(examiner_.TrialOf(variant_.graph(), sample), barriers, losses).ok())
        return true;
    }
    return !CanBear(*baseline_, losses);
  }

  // Without those that come a few ops after one that stays.
  Barriers ApartFromKept(Barriers barriers) const {
    NodeSet kept;
    for (const Barrier& barrier : kept_) kept.insert(barrier.node);
    const NodeSet near = WithReaders(variant_.graph(), examiner_.ops(), kept, kNear);
    std::erase_if(barriers, [&](const Barrier& one) { return near.contains(one.node); });
    return barriers;
  }

  absl::StatusOr<Loss> TryWhole(const TensorNames& dropped) {
    if (const auto known = tried_.find(dropped); known != tried_.end()) return known->second;
    if (baseline_ == nullptr || !examiner_.CanAfford(variant_.graph())) return Loss::kUntried;
    Tuning tuning = variant_.tuning;
    tuning.needless_barriers = dropped;
    std::optional<Variant> faster = examiner_.Rebuild(variant_, tuning);
    if (!faster) return Loss::kRuin;
    ABSL_ASSIGN_OR_RETURN(Exam exam, examiner_.Run(*faster, faster->graph()));
    if (IsAsGood(exam, *baseline_)) return tried_[dropped] = Loss::kNone;
    const Loss loss = exam.symptom > Symptom::kRough ? Loss::kRuin : Loss::kSome;
    last_failure_.emplace(*std::move(faster), std::move(exam));
    return tried_[dropped] = loss;
  }

  absl::Status SiftFact(const Barriers& barriers) {
    ABSL_ASSIGN_OR_RETURN(const Loss loss, TryWhole(Joined(needless_, barriers)));
    if (loss == Loss::kNone || loss == Loss::kSome) return Confirm(barriers, Joined({}, barriers));
    const TensorNames apart = Joined(needless_, ApartFromKept(barriers));
    ABSL_ASSIGN_OR_RETURN(const Loss of_apart,
                          apart == needless_ ? Loss::kUntried : TryWhole(apart));
    if (of_apart == Loss::kNone) return Confirm(barriers, apart);
    ABSL_ASSIGN_OR_RETURN(const TensorNames likely, SiftLocally(barriers));
    return Confirm(barriers, likely);
  }

  // Takes out of the list the last barrier whose place lies in the part that has just failed.
  absl::StatusOr<bool> KeepGuiltyBarrier(Barriers& barriers) {
    if (!last_failure_ ||
        last_failure_->first.tuning.needless_barriers != Joined(needless_, barriers))
      return false;
    const auto& [faster, exam] = *last_failure_;
    ABSL_ASSIGN_OR_RETURN(const Culprit culprit, Shrink(examiner_, faster, faster.graph(), exam));
    const auto guilty =
        std::ranges::find_if(barriers.rbegin(), barriers.rend(), [&](const Barrier& one) {
          const ValueId id = culprit.part.Find(one.tensor);
          return id != ValueId::kNone && !culprit.part.value(id).uses.empty();
        });
    if (guilty == barriers.rend()) return false;
    barriers.erase(std::next(guilty).base());
    return true;
  }

  // Drops those of the `likely` ones that the whole model can do without.
  absl::Status Confirm(Barriers barriers, const TensorNames& likely) {
    std::erase_if(barriers, [&](const Barrier& one) { return !likely.contains(one.tensor); });
    if (baseline_ == nullptr) needless_ = Joined(std::move(needless_), std::exchange(barriers, {}));
    for (bool is_narrowed = true; is_narrowed && barriers.size() > 1;) {
      ABSL_ASSIGN_OR_RETURN(const Loss loss, TryWhole(Joined(needless_, barriers)));
      // Made-up samples cannot tell at which of these real data would lose.
      if (loss == Loss::kSome && examiner_.request().samples.empty()) return absl::OkStatus();
      ABSL_ASSIGN_OR_RETURN(is_narrowed, loss == Loss::kRuin ? KeepGuiltyBarrier(barriers) : false);
    }
    return SiftByHalves(barriers, std::bind_front(&BarrierSearch::TryWhole, this), needless_,
                        untried_);
  }

  // It leaves enough for the whole model's run.
  bool CanAfford(const Graph& part, double times) {
    const Work reserve = baseline_ == nullptr ? 0 : examiner_.WorkToExamine(variant_.graph());
    return examiner_.budget().Allows(times * examiner_.WorkToExamine(part) + reserve);
  }

  absl::StatusOr<TensorNames> SiftAround(const Surroundings& around) {
    ABSL_ASSIGN_OR_RETURN(std::vector<Stimulus> samples,
                          examiner_.stimuli().Feed(variant_.graph(), around.part));
    // The whole model's run will judge the finer losses, so one sample and the floors are enough.
    const bool is_final = baseline_ == nullptr;
    if (!is_final && !samples.empty()) samples.resize(1);
    std::optional<Exam> with_all;
    const auto try_without = [&](const TensorNames& tensors) -> absl::StatusOr<Loss> {
      if (!CanAfford(around.part, is_final && !with_all ? 2 : 1)) return Loss::kUntried;
      ABSL_ASSIGN_OR_RETURN(
          const Exam exam, examiner_.Run(variant_, WithoutBarriers(around.part, tensors), samples));
      if (!exam.passed()) return Loss::kRuin;
      if (!is_final) return Loss::kNone;
      if (!with_all) {
        ABSL_ASSIGN_OR_RETURN(with_all, examiner_.Run(variant_, around.part, samples));
      }
      return IsAsGood(exam, *with_all) ? Loss::kNone : Loss::kRuin;
    };
    TensorNames dropped;
    ABSL_RETURN_IF_ERROR(SiftByHalves(around.barriers, try_without, dropped, untried_));
    return dropped;
  }

  absl::StatusOr<TensorNames> SiftLocally(const Barriers& barriers) {
    std::vector<Surroundings> all = Surround(variant_.graph(), examiner_.ops(), barriers);
    for (Surroundings& around : all) around.part = WithoutBarriers(around.part, needless_);
    std::map<std::string, const Surroundings*> firsts;  // by signature
    std::vector<const Surroundings*> models;
    std::vector<Graph> parts;
    for (const Surroundings& around : all) {
      const std::string key = absl::StrCat(around.barriers.size(), SignatureOf(around.part));
      models.push_back(firsts.emplace(key, &around).first->second);
      if (models.back() == &around && CanAfford(around.part, 1)) parts.push_back(around.part);
    }
    ABSL_RETURN_IF_ERROR(examiner_.stimuli().Prepare(variant_.graph(), parts));
    TensorNames needless;
    for (size_t i = 0; i < all.size(); ++i) {
      if (models[i] == &all[i] && !CanAfford(all[i].part, 1)) {
        untried_ = Joined(std::move(untried_), all[i].barriers);
      } else if (models[i] == &all[i]) {
        ABSL_ASSIGN_OR_RETURN(TensorNames dropped, SiftAround(all[i]));
        needless.merge(dropped);
      }
      for (size_t k = 0; k < all[i].barriers.size(); ++k) {
        for (TensorNames* names : {&needless, &untried_}) {
          if (names->contains(models[i]->barriers[k].tensor))
            names->insert(all[i].barriers[k].tensor);
        }
      }
    }
    return needless;
  }

  // Each by itself, since whether a clamp is reached depends on its grid.
  absl::StatusOr<TensorNames> SiftGuards(const Barriers& barriers) {
    TensorNames needless = needless_;
    for (const Surroundings& around : Surround(variant_.graph(), examiner_.ops(), barriers)) {
      for (const Barrier& barrier : around.barriers) {
        const Graph part = WithoutBarriers(around.part, needless);
        if (!CanAfford(part, 2)) {
          untried_.insert(barrier.tensor);
          continue;
        }
        // The model's own samples seldom reach a clamp that lies deep inside it.
        Stimulus loud{.is_loud = true};
        for (const ValueId id : part.inputs())
          loud.inputs.push_back(SeededTensor(part, examiner_.ops(), id, {.is_loud = true}));
        if (!ReachesClamp(examiner_.TrialOf(part, loud), barrier)) continue;
        ABSL_ASSIGN_OR_RETURN(
            const Exam exam,
            examiner_.Run(variant_, WithoutBarriers(part, {barrier.tensor}), {loud}));
        if (!exam.passed()) continue;
        ABSL_ASSIGN_OR_RETURN(const Exam with_it, examiner_.Run(variant_, part, {loud}));
        if (IsAsGoodAtPeaks(exam, with_it)) needless.insert(barrier.tensor);
      }
    }
    return needless;
  }

  Examiner& examiner_;
  const Variant& variant_;
  const Exam* baseline_;
  std::map<TensorNames, Loss> tried_ = {{{}, Loss::kNone}};
  std::optional<std::pair<Variant, Exam>> last_failure_;
  Barriers kept_;
  TensorNames needless_;
  TensorNames untried_;
};

}  // namespace

absl::StatusOr<BarrierVerdicts> FindNeedlessBarriers(Examiner& examiner, const Variant& variant,
                                                     const Exam* baseline) {
  return BarrierSearch(examiner, variant, baseline).Run();
}

}  // namespace qconv
