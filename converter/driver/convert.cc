#include "converter/driver/convert.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "converter/base/atomic_file.h"
#include "converter/driver/next_commands.h"
#include "converter/driver/report.h"
#include "converter/emit/qdq_form.h"
#include "converter/exec/samples.h"
#include "converter/formats/npz.h"
#include "converter/formats/onnx_writer.h"
#include "converter/verify/verify.h"

namespace qconv {
namespace {

void Append(Diagnostics& to, const Diagnostics& more) {
  to.insert(to.end(), more.begin(), more.end());
}

bool HasError(const Conversion& conversion) {
  return std::ranges::any_of(conversion.diagnostics, [&](const Diagnostic& found) {
    return conversion.SeverityOf(found) == Severity::kError;
  });
}

absl::StatusOr<std::vector<Tensors>> LoadSamples(const std::string& path, const Graph& graph) {
  if (path.empty()) return std::vector<Tensors>();
  ABSL_ASSIGN_OR_RETURN(const NamedTensors arrays, ReadNpz(path));
  ABSL_ASSIGN_OR_RETURN(Samples samples, Within(path, SplitSamples(graph, arrays)));
  return std::move(samples.runs);
}

std::vector<NonIntegerOp> NonIntegerOps(const Profile& profile, const OpRegistry& ops,
                                        const Graph& graph) {
  std::vector<NonIntegerOp> found;
  for (const NodeId id : graph.Nodes()) {
    Placement placement = Place(profile, ops, graph, id);
    if (placement.execution == Execution::kInteger) continue;
    found.push_back(
        {graph.NameOf(id), graph.node(id).op, placement.execution, std::move(placement.reason)});
  }
  return found;
}

// The file gets its name only once it has been verified.
absl::Status WriteAndVerify(const VerifyRequest& request, AtomicFile& output,
                            Conversion& conversion) {
  ABSL_ASSIGN_OR_RETURN(const int opset, Within(conversion.options.input.model,
                                                WriteOnnx(QdqForm(conversion.model), output)));
  if (conversion.options.verify) {
    ABSL_ASSIGN_OR_RETURN(conversion.verification, Verify(request));
  } else {
    conversion.verification = Unverified(conversion.model.graph, "verification was turned off");
    conversion.verification.diagnostics.push_back(
        {Code::kNotChecked, "", "the output was not checked", "leave out --no-verify"});
  }
  Append(conversion.diagnostics, conversion.verification.diagnostics);
  if (HasError(conversion)) return absl::OkStatus();
  conversion.opset = opset;
  conversion.next_commands =
      NextCommands(conversion.profile, conversion.model.graph, conversion.options.output);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Conversion> Convert(const ConvertOptions& options, const Toolkit& toolkit) {
  Conversion conversion{options};
  ABSL_ASSIGN_OR_RETURN(conversion.profile, LoadProfile(options.target));
  ABSL_ASSIGN_OR_RETURN(QuantizedModel input, LoadQuantized(options.input, toolkit.ops));
  ABSL_ASSIGN_OR_RETURN(std::vector<Tensors> samples,
                        LoadSamples(options.samples, input.model.graph));
  input.files.insert(input.files.end(), {options.samples, conversion.profile.file});
  ABSL_RETURN_IF_ERROR(CheckNoOverwrite({options.output, options.report}, input.files));
  ABSL_ASSIGN_OR_RETURN(const auto output, AtomicFile::Create(options.output));
  ABSL_ASSIGN_OR_RETURN(const auto report,
                        options.report.empty() ? nullptr : AtomicFile::Create(options.report));

  conversion.model = input.model;
  conversion.entries = std::move(input.entries);
  const Graph& final = conversion.model.graph;
  ABSL_RETURN_IF_ERROR(
      Within(options.input.model, toolkit.passes.Run(conversion.model.graph, toolkit.ops,
                                                     conversion.profile, conversion.journal)));
  ABSL_ASSIGN_OR_RETURN(conversion.ledger,
                        BuildLedger(conversion.entries, conversion.journal, final));
  conversion.non_integer = NonIntegerOps(conversion.profile, toolkit.ops, final);
  Append(conversion.diagnostics, conversion.journal.diagnostics);
  Append(conversion.diagnostics, input.diagnostics);

  if (HasError(conversion)) {
    conversion.verification = Unverified(final, "no output was written");
  } else {
    ABSL_RETURN_IF_ERROR(
        WriteAndVerify({input.source, input.model.graph, final, conversion.journal,
                        conversion.entries, output->draft_path(), toolkit.ops,
                        conversion.profile.ties(), std::move(samples), options.threads},
                       *output, conversion));
  }
  std::ranges::stable_sort(conversion.diagnostics, std::greater<>(),
                           [&](const Diagnostic& found) { return conversion.SeverityOf(found); });

  if (report) ABSL_RETURN_IF_ERROR(report->Append(ReportJson(conversion)));
  if (conversion.written()) ABSL_RETURN_IF_ERROR(output->Commit());
  if (report) ABSL_RETURN_IF_ERROR(report->Commit());
  return conversion;
}

}  // namespace qconv
