#include "converter/target/violation.h"

#include <string_view>

namespace qconv {

Diagnostic Describe(const Graph& graph, NodeId id, const Violation& violation) {
  const bool is_of_node = violation.value == ValueId::kNone;
  const std::string& tensor = is_of_node ? graph.NameOf(id) : graph.value(violation.value).name;
  const auto said = [&](Code code, std::string_view what, const char* remedy) {
    const std::string subject = is_of_node ? graph.node(id).op : "tensor";
    return Diagnostic{code, tensor,
                      absl::StrCat("this ", subject, " ", what, ": ", violation.reason), remedy};
  };
  constexpr const char* kKeepTheRule = "export the op in a form that keeps the rule";
  switch (violation.effect) {
    case Effect::kWrong:
      return said(Code::kTargetMiscomputes, "is accepted, and may be computed wrongly",
                  kKeepTheRule);
    case Effect::kUntested:
      return said(Code::kUntestedForm, "has a form that was not shown to be right on the target",
                  "convert with qconv[htp] installed, to prove it; or export a more usual form");
    case Effect::kInexact:
      return said(violation.code.value_or(Code::kInexactOnTarget), "may lose precision",
                  kKeepTheRule);
    case Effect::kFails:
      return said(Code::kNotInteger, "cannot be compiled", kKeepTheRule);
    default:
      return said(Code::kNotInteger, "will run in float or on the CPU",
                  "if that is not intended, change the op or its encodings, and quantize again");
  }
}

Diagnostics FindConstantOutputs(const Graph& graph, const Profile& profile) {
  Diagnostics found;
  for (const ValueId id : graph.outputs()) {
    const Value& output = graph.value(id);
    if (profile.runs_float() || !output.constant || output.encoding() == nullptr) continue;
    found.push_back({Code::kNotInteger, output.name,
                     "this output is a constant, which will be dequantized on the CPU",
                     "nothing, if it is meant to be one"});
  }
  return found;
}

}  // namespace qconv
