#include "converter/proof/culprit.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "converter/proof/parts.h"

namespace qconv {
namespace {

// Up to here, each op of a culprit is tried by itself for whether it is needed.
constexpr size_t kFewOps = 8;
// Past this, the sum of roundings that are each right may be under the floor.
constexpr size_t kManyOps = 16;
constexpr size_t kMostSuspects = 4;
// A run that costs less is made even if the outputs are right: they may hide a wrong op.
constexpr Work kCheapRun = kUsualBudget / 20;

// The ops that are at least this far off on their own inputs, the worst first.
std::vector<std::string> Suspects(const Exam& exposed, Deviation::Grade least) {
  std::vector<Deviation> off = exposed.inner;
  std::vector<std::string> names;
  std::erase_if(off, [&](const Deviation& deviation) { return deviation.grade < least; });
  while (!off.empty() && names.size() < kMostSuspects) {
    names.push_back(WorstOf(off)->tensor);
    std::erase_if(off, [&](const Deviation& deviation) { return deviation.tensor == names.back(); });
  }
  return names;
}

// Whether the outputs are as far off when nothing is fused.
bool IsOffWithoutFusion(const Exam& written, const Exam& exposed) {
  return std::ranges::equal(
      written.deviations, exposed.deviations, [](const Deviation& fused, const Deviation& apart) {
        return fused.grade == Deviation::Grade::kRight ||
               fused.meter.RootMeanSquareError() <= 2 * apart.meter.RootMeanSquareError();
      });
}

// An output of its own may be what made a suspect wrong, so it is run again as it is written.
absl::StatusOr<std::optional<Culprit>> Confirm(Examiner& examiner, const Variant& variant,
                                               const Exam& exposed, Symptom least) {
  const Graph& whole = variant.graph();
  using enum Deviation::Grade;
  for (const std::string& name : Suspects(exposed, least == Symptom::kRough ? kRough : kWrong)) {
    const NodeSet op = {whole.value(whole.Find(name)).producer};
    const Graph part = PartOf(whole, WithLeadIn(whole, examiner.ops(), op));
    ABSL_ASSIGN_OR_RETURN(Exam exam, examiner.Run(variant, part));
    if (exam.symptom >= least && exam.failure.empty())
      return Shrink(examiner, variant, part, std::move(exam));
  }
  return std::nullopt;
}

}  // namespace

NodeId Culprit::MainOp(const OpRegistry& ops) const {
  const std::vector<NodeId> nodes = part.Nodes();
  const auto main = std::find_if(nodes.rbegin(), nodes.rend(), [&](NodeId id) {
    return !ops.OnlyMoves(part.node(id)) && !part.node(id).Is(kRequantize);
  });
  return main == nodes.rend() ? nodes.back() : *main;
}

absl::StatusOr<Culprit> Shrink(Examiner& examiner, const Variant& variant, const Graph& part,
                               Exam exam) {
  const Symptom symptom = exam.symptom;
  Culprit culprit{part, std::move(exam), symptom};
  std::vector<NodeId> nodes = NodesOf(part, variant.graph());
  const auto can_drop = [&](size_t first, size_t count) -> absl::StatusOr<bool> {
    std::vector<NodeId> rest = nodes;
    const auto begin = rest.begin() + static_cast<ptrdiff_t>(first);
    rest.erase(begin, begin + static_cast<ptrdiff_t>(count));
    Graph smaller = PartOf(variant.graph(), {rest.begin(), rest.end()});
    const bool runs = culprit.exam.was_run;
    if (!examiner.budget().Allows(runs ? examiner.WorkToExamine(smaller) : WorkToCompile(smaller)))
      return false;
    ABSL_ASSIGN_OR_RETURN(Exam again,
                          runs ? examiner.Run(variant, smaller) : examiner.Compile(variant, smaller));
    if (again.symptom != symptom && (symptom != Symptom::kRough || again.symptom != Symptom::kWrong))
      return false;
    nodes = std::move(rest);
    culprit = {std::move(smaller), std::move(again), symptom};
    return true;
  };
  for (size_t count = nodes.size() / 2; count > 0;) {
    ABSL_ASSIGN_OR_RETURN(bool dropped, can_drop(nodes.size() - count, count));
    if (!dropped) {
ABSL_ASSIGN_OR_RETURN(dropped, can_drop(0, count));
}
    count = dropped ? std::min(count, nodes.size() / 2) : count / 2;
  }
  for (size_t i = 1; i + 1 < nodes.size() && nodes.size() <= kFewOps;) {
    ABSL_ASSIGN_OR_RETURN(const bool dropped, can_drop(i, 1));
    if (!dropped) ++i;
  }
  return culprit;
}

absl::StatusOr<std::optional<Culprit>> FindCulprit(Examiner& examiner, const Variant& variant,
                                                   const Graph& part, const Exam& exam) {
  // A loud sample drives the later layers of a deep model far beyond any range that they were
  // calibrated for. It must then only not be ruined.
  const bool is_off_on_real_data = std::ranges::any_of(exam.deviations, [](const Deviation& one) {
    return !one.is_on_loud_sample && one.grade != Deviation::Grade::kRight;
  });
  const bool is_off = exam.symptom > Symptom::kRough || is_off_on_real_data ||
                      (exam.symptom == Symptom::kRough && variant.graph().Nodes().size() <= kManyOps);
  const size_t op_count = part.Nodes().size();
  const bool is_doubtful = std::ranges::any_of(exam.deviations, &Deviation::is_below_floor);
  const bool is_worth_exposing =
      is_off || examiner.request().depth == ProofDepth::kFull ||
      (examiner.CanAfford(part) &&
       (is_doubtful || (&part == &variant.graph() && examiner.WorkToExamine(part) < kCheapRun)));
  if (op_count > 1 && exam.failure.empty() && is_worth_exposing) {
    ABSL_ASSIGN_OR_RETURN(const Exam exposed, examiner.RunExposed(variant, part));
    const bool is_in_ops = is_off && IsOffWithoutFusion(exam, exposed);
    ABSL_ASSIGN_OR_RETURN(
        std::optional<Culprit> culprit,
        Confirm(examiner, variant, exposed, is_in_ops ? Symptom::kRough : Symptom::kWrong));
    if (culprit) {
      culprit->harm = is_off ? exam.symptom : Symptom::kRough;
      return culprit;
    }
    if (is_in_ops && Suspects(exposed, Deviation::Grade::kWrong).empty()) {
      // Each op is right. An index or a comparison then differs only where two numbers nearly tie.
      const bool moves_reals = std::ranges::any_of(exam.deviations, [](const Deviation& one) {
        return one.is_float && one.grade != Deviation::Grade::kRight;
      });
      if (!moves_reals || (op_count > kManyOps && exam.symptom == Symptom::kRough))
        return std::nullopt;
      ABSL_ASSIGN_OR_RETURN(culprit, Shrink(examiner, variant, part, exam));
      culprit->harm = Symptom::kRough;
      return culprit;
    }
  }
  if (!is_off) return std::nullopt;
  ABSL_ASSIGN_OR_RETURN(Culprit culprit, Shrink(examiner, variant, part, exam));
  if (exam.symptom != Symptom::kWrong || culprit.part.Nodes().size() <= kFewOps) return culprit;
  // So many ops are needed only to amplify a smaller fault, which is the one to mend.
  culprit.exam.symptom = Symptom::kRough;
  ABSL_ASSIGN_OR_RETURN(culprit, Shrink(examiner, variant, culprit.part, culprit.exam));
  const bool ruins = is_off_on_real_data || WorstOf(culprit.exam.deviations)->grade == Deviation::Grade::kWrong;
  culprit.harm = ruins ? Symptom::kWrong : Symptom::kRough;
  return culprit;
}

}  // namespace qconv
