#include "converter/driver/convert.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converter/base/atomic_file.h"
#include "converter/base/text.h"
#include "converter/driver/error_profile.h"
#include "converter/driver/implied_clamps.h"
#include "converter/driver/model_files.h"
#include "converter/driver/next_commands.h"
#include "converter/driver/report/reports.h"
#include "converter/driver/report_files.h"
#include "converter/driver/samples/load_samples.h"
#include "converter/emit/interface_casts.h"
#include "converter/emit/spelled_form.h"
#include "converter/verify/verify.h"

namespace qconv {
namespace {

absl::Status CheckFlagsAgree(const ConvertOptions& options) {
  if (options.encodings_version && options.format != OutputFormat::kOverrides) {
    return BadInput(
        "--encodings-version is for the file that --format overrides writes; give both, or "
        "neither");
  }
  if (options.interface == Interface::kCodes && options.format != OutputFormat::kQdq) {
    return BadInput("--io integer needs the QDQ form, as the overrides form is a float model");
  }
  if (options.wanted_db && options.samples.empty())
    return BadInput("--min-sqnr measures on your samples; give them with --inputs");
  if (!options.saved_config.empty() && !options.wanted_db)
    return BadInput("--save-config writes what --min-sqnr chooses; give both, or neither");
  return absl::OkStatus();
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

class Converter {
 public:
  Converter(const ConvertOptions& options, const Toolkit& toolkit)
      : options_(options), toolkit_(toolkit), inspector_(options.inspection, toolkit) {
    result_.options = options;
    result_.extensions = toolkit.extensions;
  }

  absl::StatusOr<Conversion> Run() && {
    ABSL_RETURN_IF_ERROR(Load());
    ABSL_RETURN_IF_ERROR(CreateDrafts());
    if (options_.wanted_db)
      ABSL_RETURN_IF_ERROR(Within(options_.input.model, Widen(*options_.wanted_db)));
    ABSL_RETURN_IF_ERROR(RunPasses());
    if (HasError()) {
      result_.verification = Unverified(result_.model.graph, "no output was written");
    } else {
      ABSL_RETURN_IF_ERROR(WriteAndVerify());
    }
    std::ranges::stable_sort(result_.diagnostics, std::greater<>(),
                             [&](const Diagnostic& found) { return result_.SeverityOf(found); });
    ABSL_RETURN_IF_ERROR(Commit());
    return std::move(result_);
  }

 private:
  bool HasError() const { return FirstError(result_.diagnostics, options_.strict) != nullptr; }

  absl::Status Load() {
    ABSL_ASSIGN_OR_RETURN(result_.profile, toolkit_.targets.Load(options_.target));
    ABSL_RETURN_IF_ERROR(inspector_.CheckNames());
    ABSL_RETURN_IF_ERROR(CheckFlagsAgree(options_));
    toolkit_.progress("reading");
    ABSL_ASSIGN_OR_RETURN(input_, LoadQuantized(options_.input, toolkit_.ops));
    ABSL_ASSIGN_OR_RETURN(samples_, LoadSamples(options_.samples, input_.model.graph));
    ABSL_ASSIGN_OR_RETURN(std::vector<Tensors> calibration,
                          LoadSamples(options_.calibration, input_.model.graph));
    pass_options_ = {options_.repair_masks, std::move(calibration), options_.format,
                     options_.threads};
    const std::vector<std::string>& disabled = options_.inspection.disabled;
    pass_options_.disabled.insert(disabled.begin(), disabled.end());
    return absl::OkStatus();
  }

  // Each file gets its name only once the model has been verified.
  absl::Status CreateDrafts() {
    std::vector<std::string> files = toolkit_.WithOwnFiles(input_.files, result_.profile);
    files.insert(files.end(), {options_.samples, options_.calibration});
    const std::vector<std::string> outputs = {options_.output, options_.output_encodings(),
                                              options_.saved_config};
    ABSL_RETURN_IF_ERROR(CheckNoOverwrite(outputs, files));
    files.insert(files.end(), outputs.begin(), outputs.end());
    std::vector<std::string> others = files;
    others.insert(others.end(), options_.reports.begin(), options_.reports.end());
    ABSL_ASSIGN_OR_RETURN(
        model_files_,
        ModelFiles::Create(options_.output, options_.output_encodings(), std::move(others)));
    ABSL_ASSIGN_OR_RETURN(
        reports_, ReportFiles::Create(options_.reports, files, ReportFiles::Kinds::kJsonAndPage));
    ABSL_ASSIGN_OR_RETURN(config_file_, options_.saved_config.empty()
                                            ? nullptr
                                            : AtomicFile::Create(options_.saved_config));
    return absl::OkStatus();
  }

  absl::Status Widen(double wanted_db) {
    const auto convert = [&](const std::vector<PrecisionRule>& rules) -> absl::StatusOr<Graph> {
      QuantizedModel variant = input_;
      ABSL_RETURN_IF_ERROR(variant.Apply(rules, toolkit_.ops));
      ABSL_ASSIGN_OR_RETURN(Rewritten rewritten,
                            Rewrite(variant, result_.profile, toolkit_, pass_options_));
      return std::move(rewritten.model.graph);
    };
    Graph floats = input_.model.graph;
    Append(result_.diagnostics, GuessFloatClamps(floats, toolkit_.ops));
    ABSL_ASSIGN_OR_RETURN(
        const Widening widening,
        ChooseWidening({input_.model.graph, floats, toolkit_.ops, convert, samples_, wanted_db,
                        options_.threads, toolkit_.progress}));
    result_.widening = widening;
    if (!widening.reached()) {
      result_.diagnostics.push_back(
          {Code::kQualityOutOfReach, "",
           absl::StrFormat(
               "the output reaches %.1f dB with every tensor widened, and %g dB is wanted",
               widening.after_db, wanted_db),
           "ask for less; `qconv compare` shows where the rest is lost, as to a mask"});
    }
    return input_.Apply(widening.Rules(), toolkit_.ops);
  }

  absl::Status RunPasses() {
    toolkit_.progress("rewriting");
    ABSL_ASSIGN_OR_RETURN(
        const PassOptions watched,
        inspector_.Watching(pass_options_, result_.profile, std::ssize(input_.config_edits.edits)));
    ABSL_ASSIGN_OR_RETURN(
        static_cast<Rewritten&>(result_),
        Within(options_.input.model, Rewrite(input_, result_.profile, toolkit_, watched)));
    result_.explained_rules = inspector_.Accounts(result_.model.graph, result_.journal);
    Append(result_.diagnostics, inspector_.Conclude());
    result_.entries = input_.entries;
    result_.config = input_.config;
    result_.non_integer = NonIntegerOps(result_.profile, toolkit_.ops, result_.model.graph);
    ListInterfaceCasts();
    Append(result_.diagnostics, result_.journal.diagnostics);
    Append(result_.diagnostics, input_.diagnostics);
    if (options_.interface == Interface::kCodes) ListPorts();
    return absl::OkStatus();
  }

  // They are added only on writing.
  void ListInterfaceCasts() {
    for (const auto& [name, dtype] : PortsToCast(result_.model, options_.interface)) {
      result_.non_integer.push_back({name, "Cast", Execution::kFloatAsUsual,
                                     absl::StrCat("the model's caller sees ", NameOf(dtype))});
    }
  }

  void ListPorts() {
    const Graph& graph = result_.model.graph;
    for (const std::vector<ValueId>* side : {&graph.inputs(), &graph.outputs()}) {
      for (const ValueId id : *side) {
        const Value& value = graph.value(id);
        if (CanBeCodes(value)) {
          result_.ports.push_back({value.name, value.is_input, *value.encoding()});
        } else if (value.is_float()) {
          result_.diagnostics.push_back(
              {Code::kFloatInterface, value.name,
               "it stays float: only an input that is read, or a computed output, with one scale "
               "and 8 bits or more can be codes",
               "give it such a grid with --config"});
        }
      }
    }
  }

  absl::StatusOr<Verification> VerifyDrafts() const {
    const Graph& final = result_.model.graph;
    if (!options_.verify) {
      Verification skipped = Unverified(final, "verification was turned off");
      skipped.diagnostics.push_back(
          {Code::kNotChecked, "", "the output was not checked", "leave out --no-verify"});
      return skipped;
    }
    // The config is part of the input, so its edits have nothing to prove.
    Journal passes = result_.journal;
    passes.edits.erase(passes.edits.begin(),
                       passes.edits.begin() + std::ssize(input_.config_edits.edits));
    return Verify({input_.source, input_.model.graph, final, passes, result_.entries,
                   model_files_.drafts(), toolkit_.ops, result_.profile.ties(), samples_,
                   options_.threads, toolkit_.progress});
  }

  absl::Status WriteAndVerify() {
    toolkit_.progress("writing");
    ABSL_ASSIGN_OR_RETURN(
        Model spelled, Within(options_.input.model, SpelledForm(result_.model, result_.profile)));
    const ModelFiles::Options form = {{options_.external_data, options_.threads, toolkit_.progress},
                                      options_.interface,
                                      options_.encodings_version};
    ABSL_ASSIGN_OR_RETURN(
        const ModelFiles::Written written,
        Within(options_.input.model, model_files_.Write(std::move(spelled), toolkit_.ops, form)));
    result_.encodings_version = written.encodings_version;
    if (const Fact* fact = result_.profile.Find(&Fact::max_opset);
        fact != nullptr && written.opset > *fact->max_opset) {
      result_.diagnostics.push_back(
          {Code::kOpsetTooNew, "",
           absl::StrCat("the output needs opset ", written.opset, ". ", fact->says, " (", fact->id,
                        ")"),
           "export the model without its newest ops and types, or choose another --frontend"});
    }
    ABSL_ASSIGN_OR_RETURN(result_.verification, VerifyDrafts());
    Append(result_.diagnostics, result_.verification.diagnostics);
    if (HasError()) return absl::OkStatus();
    result_.opset = written.opset;
    result_.data_file = written.data_file;
    result_.next_commands =
        NextCommands(result_.profile, result_.model.graph, options_.output, options_.format);
    return absl::OkStatus();
  }

  std::string Page() const {
    // A repaired mask is meant to differ from the input's.
    Graph floats = options_.repair_masks ? result_.model.graph : input_.model.graph;
    const bool guessed = options_.repair_masks &&
                         !GuessFloatClamps(floats, toolkit_.ops, /*at_any_grid=*/true).empty();
    ErrorProfile errors = ProfileErrors(std::move(floats), result_.model.graph, options_.samples,
                                        result_.profile, toolkit_, options_.threads);
    errors.has_guessed_clamps = errors.has_guessed_clamps || guessed;
    return ReportPage(result_, input_.model.graph, errors);
  }

  absl::Status Commit() {
    ABSL_RETURN_IF_ERROR(
        reports_.Write([&] { return ReportJson(result_); }, [&] { return Page(); }));
    if (result_.written()) {
      if (config_file_) ABSL_RETURN_IF_ERROR(config_file_->Append(ToYaml(result_.config)));
      ABSL_RETURN_IF_ERROR(model_files_.Commit());
      if (config_file_) ABSL_RETURN_IF_ERROR(config_file_->Commit());
    }
    return reports_.Commit();
  }

  const ConvertOptions& options_;
  const Toolkit& toolkit_;
  Inspector inspector_;
  QuantizedModel input_;
  std::vector<Tensors> samples_;
  PassOptions pass_options_;
  ModelFiles model_files_;
  ReportFiles reports_;
  std::unique_ptr<AtomicFile> config_file_;
  Conversion result_;
};

}  // namespace

absl::StatusOr<Conversion> Convert(const ConvertOptions& options, const Toolkit& toolkit) {
  return Converter(options, toolkit).Run();
}

}  // namespace qconv
