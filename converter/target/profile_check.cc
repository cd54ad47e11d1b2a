#include "converter/target/profile_check.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "converter/base/nearest_name.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_schema.h"
#include "converter/target/traits.h"

namespace qconv {
namespace {

// A name that is far from all of ONNX's may be a custom op's, which a plugin can ask about.
absl::Status CheckOp(const std::string& op) {
  if (op == kRequantize || HasSchema({.op = op})) return absl::OkStatus();
  const std::vector<std::string> standard = StandardOps();
  std::vector<std::string_view> alike;
  for (const std::string& name : standard) {
    if (std::abs(std::ssize(name) - std::ssize(op)) <= 2 || op.starts_with(name))
      alike.emplace_back(name);
  }
  const std::string hint = NearestNameHint(op, alike);
  return hint.empty() ? absl::OkStatus() : BadInput("ONNX has no op ", Quoted(op), hint);
}

bool MayBeAttribute(const Fact& fact, const std::string& name) {
  const auto has_it = [&](const std::string& op) {
    return !HasSchema({.op = op}) || HasAttribute(op, name);
  };
  return fact.ops.empty() || std::ranges::any_of(fact.ops, has_it);
}

absl::Status CheckForms(const Fact& fact) {
  std::vector<Form> forms = fact.forms.value_or(std::vector<Form>());
  forms.push_back(fact.when);
  for (const Form& form : forms) {
    for (const std::string& name : std::views::keys(form)) {
      if (!IsTrait(name) && !MayBeAttribute(fact, name))
        return BadInput(Quoted(name), " is neither a trait nor an attribute of these ops");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckFacts(const Profile& profile) {
  std::vector<Fact> facts = profile.facts;
  facts.insert(facts.end(), profile.remedies.begin(), profile.remedies.end());
  for (const Fact& fact : facts) {
    for (const auto* names : {&fact.ops, &fact.after}) {
      for (const std::string& op : *names) ABSL_RETURN_IF_ERROR(Within(fact.place, CheckOp(op)));
    }
    ABSL_RETURN_IF_ERROR(Within(fact.place, CheckForms(fact)));
    const auto is_it = [&](const Constraint& constraint) {
      return constraint.hazard != nullptr && constraint.name == fact.hazard;
    };
    if (!fact.hazard.empty() && std::ranges::none_of(*profile.constraints, is_it))
      return BadInput(fact.place, ": there is no hazard ", Quoted(fact.hazard));
  }
  return absl::OkStatus();
}

}  // namespace qconv
