#include "converter/target/judge.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "converter/analysis/clamps.h"
#include "converter/ops/qdq.h"
#include "converter/target/traits.h"

namespace qconv {
namespace {

bool IsAmong(const Constraint& constraint, Judge::Names names) {
  return names.empty() || absl::c_linear_search(names, constraint.name) ||
         (constraint.hazard != nullptr && absl::c_linear_search(names, kAnyHazard));
}

void Append(Violations& to, Violations more) { std::ranges::move(more, std::back_inserter(to)); }

// The target looks through moves.
bool ComesAfter(const Fact& fact, const Site& site, ValueId input) {
  return fact.AppliesAfter(site.graph.ProducerOf(input)) ||
         fact.AppliesAfter(site.graph.ProducerOf(ClampedAt(site.graph, site.ops, input)));
}

// With `after`, one for each operand that such an op computes. Each needs a barrier of its own.
void AddHazard(const Fact& fact, const Constraint& constraint, const Site& site,
               Violations& found) {
  for (int i = 0; i < std::ssize(site.node.inputs()); ++i) {
    if (!site.node.has_input(i) || site.Input(i).constant ||
        !ComesAfter(fact, site, site.node.input(i)))
      continue;
    if (!constraint.hazard(site)) return;
    found.push_back(Against(fact, fact.otherwise).AtOperand(i));
    if (fact.after.empty() && !fact.barrier) return;
  }
}

// A proof has shown that this model needs no barrier there.
bool IsWaived(const Violation& violation, const Site& site) {
  const Fact* fact = violation.fact;
  return fact != nullptr && fact->AsksForBarrier() && fact->at.empty() &&
         site.profile.tuning.needless_barriers.contains(site.Input(violation.operand).name);
}

std::vector<ValueId> OwnTensors(const Site& site) {
  std::vector<ValueId> tensors;
  for (int i = 0; i < std::ssize(site.node.operands); ++i) {
    const ValueId id = site.node.operands[i];
    if (id != ValueId::kNone && site.graph.value(id).producer == NodeId::kNone &&
        *site.graph.value(id).uses.begin() == Use{site.id, i})
      tensors.push_back(id);
  }
  std::ranges::remove_copy(site.node.outputs, std::back_inserter(tensors), ValueId::kNone);
  return tensors;
}

}  // namespace

const std::vector<const Fact*>& Judge::HazardsOf(const std::string& op) {
  const auto [known, is_new] = hazards_.try_emplace(op);
  if (!is_new) return known->second;
  for (const Fact& fact : profile_.facts) {
    if (!fact.hazard.empty() && fact.AppliesTo(op)) known->second.push_back(&fact);
  }
  return known->second;
}

Violations Judge::ViolationsAt(NodeId id, Names only) {
  Violations found;
  if (profile_.constraints == nullptr) return found;
  const Site site(*this, id);
  // A Q or DQ that is left only marks where codes enter or leave the graph.
  const bool is_border = IsQdq(site.node) && GridOfQdq(graph_, site.node).ok();
  bool has_tensor_tests = false;
  for (const Constraint& constraint : *profile_.constraints) {
    if (!IsAmong(constraint, only)) continue;
    has_tensor_tests |= constraint.at_tensor != nullptr;
    if (is_border) continue;
    if (constraint.at_node != nullptr) Append(found, constraint.at_node(site));
    if (constraint.hazard == nullptr) continue;
    for (const Fact* fact : HazardsOf(site.node.op)) {
      if (fact->hazard == constraint.name && IsAbout(*fact, site))
        AddHazard(*fact, constraint, site, found);
    }
  }
  if (has_tensor_tests) {
    for (const ValueId tensor : OwnTensors(site)) Append(found, ViolationsAt(tensor, only));
  }
  std::erase_if(found, [&](const Violation& violation) { return IsWaived(violation, site); });
  std::ranges::stable_sort(found, {}, &Violation::effect);
  return found;
}

Violations Judge::ViolationsAt(ValueId id, Names only) {
  Violations found;
  if (profile_.constraints == nullptr) return found;
  for (const Constraint& constraint : *profile_.constraints) {
    if (constraint.at_tensor != nullptr && IsAmong(constraint, only))
      Append(found, constraint.at_tensor(*this, id));
  }
  for (Violation& violation : found) violation.value = id;
  return found;
}

Violations Judge::Decisive(NodeId id) {
  Violations found = ViolationsAt(id);
  Violations decisive;
  bool has_left = false;
  for (Violation& violation : found) {
    const bool is_of_node = violation.value == ValueId::kNone;
    if (violation.effect == Effect::kUndecided || (has_left && is_of_node)) continue;
    has_left |= is_of_node && violation.leaves_integers();
    decisive.push_back(std::move(violation));
  }
  return decisive;
}

std::vector<ValueId> Site::Activations() const {
  std::vector<ValueId> tensors;
  for (const Use use : ops.FloatOperands(graph, id, Role::kData)) {
    if (ComputedWeightFact(use.operand) == nullptr) tensors.push_back(node.operands[use.operand]);
  }
  for (const ValueId output : node.outputs) {
    if (output != ValueId::kNone && graph.value(output).is_float()) tensors.push_back(output);
  }
  return tensors;
}

const Fact* Site::ComputedWeightFact(int operand) const {
  const OpDef* def = node.has_input(operand) ? ops.Find(node) : nullptr;
  const bool is_computed =
      def != nullptr && def->RoleOf(operand) == Role::kWeight && !Input(operand).constant;
  return is_computed ? Find(&Fact::weights) : nullptr;
}

}  // namespace qconv
