#ifndef QCONV_TARGET_VIOLATION_H_
#define QCONV_TARGET_VIOLATION_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/base/diagnostic.h"
#include "converter/ir/graph.h"
#include "converter/target/profile.h"

namespace qconv {

// One way in which a node breaks the target's rules.
struct Violation {
  Effect effect;
  std::string reason;
  const Fact* fact = nullptr;      // that it breaks, if the reason is one
  int operand = 0;                 // at fault, if one is
  ValueId value = ValueId::kNone;  // at fault, if a tensor is and its op is not
  std::optional<Code> code;        // of its finding, where the effect does not tell

  bool leaves_integers() const { return effect <= Effect::kRefused; }

  Violation&& AtOperand(int index) && {
    operand = index;
    return std::move(*this);
  }
  Violation&& Called(Code name) && {
    code = name;
    return std::move(*this);
  }
};

using Violations = std::vector<Violation>;

// As a conversion reports it.
Diagnostic Describe(const Graph& graph, NodeId id, const Violation& violation);

// The outputs that are quantized constants. Their DQ feeds no op, so no importer hands it to an
// NPU.
Diagnostics FindConstantOutputs(const Graph& graph, const Profile& profile);

inline Violation Against(const Fact& fact, Effect effect = Effect::kRefused) {
  return {effect, absl::StrCat(fact.says, " (", fact.id, ")"), &fact};
}

}  // namespace qconv

#endif  // QCONV_TARGET_VIOLATION_H_
