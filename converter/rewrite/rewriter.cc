#include "converter/rewrite/rewriter.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converter/base/text.h"
#include "converter/formats/onnx/onnx_schema.h"
#include "converter/rewrite/transaction.h"

namespace qconv {

int64_t Rewriter::ConstantElements(const Graph& graph) {
  int64_t count = 0;
  for (const ValueId id : graph.Values()) {
    if (const Constant* constant = graph.ConstantBehind(id)) count += constant->size();
  }
  return count;
}

Edit Rewriter::Begin(EditClass edit_class, std::string reason) const {
  return Edit(
      graph_, journal_.edits.size(),
      {.pass = pass_, .plugin = plugin_, .edit_class = edit_class, .reason = std::move(reason)});
}

absl::Status Rewriter::Commit(Edit edit) {
  if (options_.most_edits && std::ssize(journal_.edits) >= *options_.most_edits) {
    return absl::CancelledError(
        absl::StrCat("the next edit is by ", pass_, ": ", edit.record_.reason));
  }
  const std::string place = absl::StrCat("the edit ", Quoted(edit.record_.reason), " was refused");
  if (edit.revision_ != journal_.edits.size()) {
    return Bug(place, ": the graph has changed since it began");
  }
  Transaction transaction(std::move(edit));
  ABSL_RETURN_IF_ERROR(Within(place, transaction.Validate()));
  journal_.edits.push_back(std::move(transaction).Apply(graph_));
  for (const Assumption& assumption : journal_.edits.back().assumptions) {
    Report({Code::kAssumption, graph_.value(assumption.value).name,
            absl::StrCat("the output is right only if this tensor holds ", assumption.ToString()),
            "give real samples with --inputs, and qconv checks that they do"});
  }
  return absl::OkStatus();
}

void Rewriter::Decline(NodeId node, std::string code, std::string reason) {
  journal_.declines.push_back(
      {pass_, graph_.Describe(graph_.node(node)), std::move(code), std::move(reason)});
}

void Rewriter::Report(Diagnostic diagnostic) {
  if (reported_.insert(diagnostic).second) journal_.diagnostics.push_back(std::move(diagnostic));
}

absl::Status Rewriter::RefineTypes(NodeId id) {
  const Node& node = graph_.node(id);
  const auto settled = [&](ValueId output) {
    return output == ValueId::kNone || graph_.value(output).type.is_static();
  };
  if (std::ranges::all_of(node.outputs, settled)) return absl::OkStatus();
  const absl::StatusOr<std::vector<TensorType>> types = InferOutputs(graph_, node);
  if (!types.ok()) return Within(graph_.Describe(node), types.status());
  for (size_t i = 0; i < types->size(); ++i) {
    if (node.outputs[i] == ValueId::kNone) continue;
    const TensorType& known = graph_.value(node.outputs[i]).type;
    graph_.SetType(node.outputs[i],
                   known.CompatibleWith((*types)[i]) ? known.RefinedBy((*types)[i]) : (*types)[i]);
  }
  return absl::OkStatus();
}

}  // namespace qconv
