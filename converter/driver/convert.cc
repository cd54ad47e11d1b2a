#include "converter/driver/convert.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "converter/base/atomic_file.h"
#include "converter/driver/next_commands.h"
#include "converter/driver/report.h"
#include "converter/emit/overrides_form.h"
#include "converter/emit/qdq_form.h"
#include "converter/emit/spelled_form.h"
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

// Each file gets its name only once the model has been verified.
struct Drafts {
  std::unique_ptr<AtomicFile> model;
  std::unique_ptr<AtomicFile> encodings;  // null for the QDQ form
  std::unique_ptr<AtomicFile> report;     // null if none is wanted
};

absl::StatusOr<Drafts> CreateDrafts(const ConvertOptions& options,
                                    const std::vector<std::string>& inputs) {
  const std::string encodings = options.output_encodings();
  ABSL_RETURN_IF_ERROR(CheckNoOverwrite({options.output, encodings, options.report}, inputs));
  Drafts drafts;
  ABSL_ASSIGN_OR_RETURN(drafts.model, AtomicFile::Create(options.output));
  ABSL_ASSIGN_OR_RETURN(drafts.encodings,
                        encodings.empty() ? nullptr : AtomicFile::Create(encodings));
  ABSL_ASSIGN_OR_RETURN(drafts.report,
                        options.report.empty() ? nullptr : AtomicFile::Create(options.report));
  return drafts;
}

// Returns the opset.
absl::StatusOr<int> Write(const OpRegistry& ops, Drafts& drafts, Conversion& conversion) {
  ABSL_ASSIGN_OR_RETURN(Model model, SpelledForm(conversion.model, conversion.profile));
  if (drafts.encodings == nullptr) return WriteOnnx(QdqForm(model), *drafts.model);
  model = OverridesForm(std::move(model));
  ABSL_ASSIGN_OR_RETURN(const EncodingsText text,
                        EncodingsFileOf(model.graph, ops, conversion.options.encodings_version));
  conversion.encodings_version = text.version;
  ABSL_RETURN_IF_ERROR(drafts.encodings->Append(text.json));
  return WriteOnnx(model, *drafts.model);
}

absl::Status WriteAndVerify(const VerifyRequest& request, Drafts& drafts, Conversion& conversion) {
  ABSL_ASSIGN_OR_RETURN(const int opset, Within(conversion.options.input.model,
                                                Write(request.ops, drafts, conversion)));
  if (const Fact* fact = conversion.profile.Find(&Fact::max_opset);
      fact != nullptr && opset > *fact->max_opset) {
    conversion.diagnostics.push_back(
        {Code::kOpsetTooNew, "",
         absl::StrCat("the output needs opset ", opset, ". ", fact->says, " (", fact->id, ")"),
         "export the model without its newest ops and types, or choose another --frontend"});
  }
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
  conversion.next_commands = NextCommands(conversion.profile, conversion.model.graph,
                                          conversion.options.output, conversion.options.format);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Conversion> Convert(const ConvertOptions& options, const Toolkit& toolkit) {
  Conversion conversion{options};
  ABSL_ASSIGN_OR_RETURN(conversion.profile, LoadProfile(options.target));
  if (options.encodings_version && options.format != OutputFormat::kOverrides) {
    return BadInput(
        "--encodings-version is for the file that --format overrides writes; give both, or "
        "neither");
  }
  ABSL_ASSIGN_OR_RETURN(QuantizedModel input, LoadQuantized(options.input, toolkit.ops));
  ABSL_ASSIGN_OR_RETURN(std::vector<Tensors> samples,
                        LoadSamples(options.samples, input.model.graph));
  ABSL_ASSIGN_OR_RETURN(std::vector<Tensors> calibration,
                        LoadSamples(options.calibration, input.model.graph));
  input.files.insert(input.files.end(),
                     {options.samples, options.calibration, conversion.profile.file});
  ABSL_ASSIGN_OR_RETURN(Drafts drafts, CreateDrafts(options, input.files));

  conversion.model = input.model;
  conversion.entries = std::move(input.entries);
  const Graph& final = conversion.model.graph;
  ABSL_RETURN_IF_ERROR(
      Within(options.input.model,
             toolkit.passes.Run(
                 conversion.model.graph, toolkit.ops, conversion.profile, conversion.journal,
                 {options.repair_masks, std::move(calibration), options.format, options.threads})));
  ABSL_ASSIGN_OR_RETURN(conversion.ledger,
                        BuildLedger(conversion.entries, conversion.journal, final));
  conversion.non_integer = NonIntegerOps(conversion.profile, toolkit.ops, final);
  Append(conversion.diagnostics, conversion.journal.diagnostics);
  Append(conversion.diagnostics, input.diagnostics);

  if (HasError(conversion)) {
    conversion.verification = Unverified(final, "no output was written");
  } else {
    ABSL_RETURN_IF_ERROR(WriteAndVerify(
        {input.source, input.model.graph, final, conversion.journal, conversion.entries,
         drafts.model->draft_path(), toolkit.ops, conversion.profile.ties(), std::move(samples),
         options.threads, drafts.encodings ? drafts.encodings->draft_path() : ""},
        drafts, conversion));
  }
  std::ranges::stable_sort(conversion.diagnostics, std::greater<>(),
                           [&](const Diagnostic& found) { return conversion.SeverityOf(found); });

  if (drafts.report) ABSL_RETURN_IF_ERROR(drafts.report->Append(ReportJson(conversion)));
  if (conversion.written() && drafts.encodings) ABSL_RETURN_IF_ERROR(drafts.encodings->Commit());
  if (conversion.written()) ABSL_RETURN_IF_ERROR(drafts.model->Commit());
  if (drafts.report) ABSL_RETURN_IF_ERROR(drafts.report->Commit());
  return conversion;
}

}  // namespace qconv
