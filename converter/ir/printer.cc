#include "converter/ir/printer.h"

#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace qconv {
namespace {

constexpr int64_t kMostElementsShown = 8;

std::string Names(const Graph& graph, std::span<const ValueId> ids) {
  return absl::StrJoin(ids, ", ", [&](std::string* out, ValueId id) {
    if (id != ValueId::kNone) absl::StrAppend(out, graph.value(id).name);
  });
}

std::string Declaration(const Value& value) {
  std::string text = absl::StrCat(value.name, ": ", value.type.ToString());
  if (!value.quant.unspecified()) absl::StrAppend(&text, " {", value.quant.ToString(), "}");
  if (value.constant && value.constant->size() <= kMostElementsShown) {
    const absl::StatusOr<Tensor> numbers = value.constant->Materialize();
    if (numbers.ok()) absl::StrAppend(&text, " = ", absl::StrJoin(numbers->ToDoubles(), ", "));
  }
  return text;
}

std::string NodeText(const Graph& graph, const Node& node) {
  std::vector<std::string> results;
  results.reserve(node.outputs.size());
  for (const ValueId output : node.outputs) {
    results.push_back(output == ValueId::kNone ? "" : Declaration(graph.value(output)));
  }
  std::string text = absl::StrCat(absl::StrJoin(results, ", "), " = ", node.op, "(",
                                  Names(graph, node.operands), ")");
  for (const auto& [name, attribute] : node.attributes) {
    const Body* body = std::get_if<Body>(&attribute);
    absl::StrAppend(&text, " ", name, "=",
                    body ? absl::StrReplaceAll("\n" + ToString(**body), {{"\n", "\n    "}})
                         : ToString(attribute));
  }
  return text;
}

}  // namespace

std::string ToString(const Graph& graph) {
  std::string text;
  for (const ValueId id : graph.Values()) {
    const Value& value = graph.value(id);
    if (value.is_input) absl::StrAppend(&text, "input ", Declaration(value), "\n");
    if (value.constant) absl::StrAppend(&text, "constant ", Declaration(value), "\n");
  }
  for (const NodeId id : graph.Nodes()) {
    absl::StrAppend(&text, NodeText(graph, graph.node(id)), "\n");
  }
  return absl::StrCat(text, "return ", Names(graph, graph.outputs()), "\n");
}

}  // namespace qconv
