#include "converter/cli/cli.h"

#include <cstddef>
#include <exception>
#include <limits>
#include <map>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/algorithm/container.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converter/base/text.h"
#include "converter/base/version.h"
#include "converter/cli/console.h"
#include "passes/builtin.h"

namespace qconv {
namespace {

constexpr int kDone = 0;
constexpr int kModelFault = 1;
constexpr int kBadInput = 2;
constexpr int kBug = 3;
constexpr int kMostThreads = 1024;

int Fail(const absl::Status& status, std::ostream& errors) {
  const bool is_bug = absl::IsInternal(status);
  errors << "error: " << Printable(status.message())
         << (is_bug ? "; this is a bug in qconv, please report it\n" : "\n");
  if (is_bug) return kBug;
  return absl::IsInvalidArgument(status) ? kBadInput : kModelFault;
}

absl::StatusOr<InputShapes> ParseInputShapes(const std::vector<std::string>& arguments) {
  InputShapes shapes;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.rfind('=');
    bool valid = equals != std::string::npos && equals > 0;
    Shape shape;
    for (const std::string_view size :
         absl::StrSplit(std::string_view(argument).substr(equals + 1), ',')) {
      valid = valid && absl::SimpleAtoi(size, &shape.emplace_back()) && shape.back() > 0;
    }
    if (!valid) {
      return BadInput("--input-shape ", argument,
                      ": write a name and positive sizes, as in image=1,3,224,224");
    }
    if (!shapes.emplace(argument.substr(0, equals), shape).second) {
      return BadInput("--input-shape ", argument, ": this input has a shape already");
    }
  }
  return shapes;
}

absl::StatusOr<Toolkit> BuiltinToolkit() {
  Toolkit toolkit{BuiltinOps()};
  ABSL_ASSIGN_OR_RETURN(const std::vector<Rule> rules, BuiltinRules(BuiltinVocabulary()));
  RegisterBuiltinPasses(rules, toolkit.passes);
  return toolkit;
}

// What the flags say.
struct Request {
  ConvertOptions convert;
  RunModelOptions run;
  std::vector<std::string> input_shapes;
};

// A flag that takes one of the keys of `choices`, in any letter case.
template <typename Choice, typename Field>
CLI::Option* AddChoice(CLI::App& app, const std::string& flag, Field& field,
                       const std::map<std::string, Choice>& choices, const std::string& help) {
  const auto choose = [&field, choices](const std::string& name) { field = choices.at(name); };
  return app.add_option_function<std::string>(flag, choose, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

template <typename Options>
void AddSharedFlags(CLI::App& app, Options& options, Request& request) {
  app.add_option("--in", options.input.model, "The ONNX model")->type_name("FILE");
  app.add_option("--encodings", options.input.encodings,
                 "AIMET's encodings; leave out for a model with Q/DQ nodes")
      ->type_name("FILE");
  app.add_option("--input-shape", request.input_shapes,
                 "Fix an input's symbolic sizes; may be repeated")
      ->type_name("NAME=1,3,224,224");
  app.add_option(
         "--target", options.target.name,
         absl::StrCat("One of `qconv targets`, or a .yaml profile; by default, ", kDefaultTarget))
      ->type_name("NAME");
  app.add_option("--soc", options.target.soc, "The chip, such as SM8550, which picks the target")
      ->type_name("NAME");
  app.add_option("--threads", options.threads, "Threads to run with; by default, one a core")
      ->type_name("N")
      ->check(CLI::Range(1, kMostThreads).description(""));
}

void AddConvertFlags(CLI::App& app, Request& request) {
  ConvertOptions& options = request.convert;
  AddSharedFlags(app, options, request);
  app.add_option("--frontend", options.target.frontend,
                 "The importer that will read the output: snpe (the default), qairt or ort-qnn")
      ->type_name("NAME");
  app.add_option("--out", options.output, "The model to write")->type_name("FILE");
  AddChoice<OutputFormat>(
      app, "--format", options.format,
      {{"qdq", OutputFormat::kQdq}, {"overrides", OutputFormat::kOverrides}},
      "A model with Q/DQ nodes (the default), or a float model and its .encodings")
      ->type_name("FORM");
  std::map<std::string, EncodingsVersion> versions;
  for (const EncodingsVersion version : kEncodingsVersions)
    versions.emplace(NameOf(version), version);
  AddChoice(app, "--encodings-version", options.encodings_version, versions,
            "Of the overrides form; by default, the oldest that holds the model")
      ->type_name("VERSION");
  AddChoice<bool>(app, "--repair", options.repair_masks, {{"masks", true}},
                  "Replace huge attention masks, which ruin ranges")
      ->type_name("WHAT");
  app.add_option("--calibrate", options.calibration,
                 "An .npz of samples, to measure the tensors whose grids nothing implies")
      ->type_name("FILE");
  app.add_option("--report", options.report, "Write everything that happened, as JSON")
      ->type_name("FILE");
  CLI::Option* inputs =
      app.add_option("--inputs", options.samples,
                     "An .npz of samples to verify with; by default, a seeded one")
          ->type_name("FILE");
  app.add_flag_callback(
         "--no-verify", [&options] { options.verify = false; }, "Skip verification")
      ->excludes(inputs);
  app.add_flag("--strict", options.strict,
               "Refuse if anything is guessed, left in float or not checked");
  app.footer("Example:\n  qconv --in model.onnx --encodings model.encodings --out fixed.onnx");
}

void AddRunFlags(CLI::App& app, Request& request) {
  RunModelOptions& options = request.run;
  AddSharedFlags(app, options, request);
  app.add_option("--inputs", options.inputs, "An .npz with one array for each input")
      ->type_name("FILE");
  app.add_option("--outputs", options.outputs, "The .npz to write")->type_name("FILE");
  AddChoice<Mode>(
      app, "--mode", options.mode,
      {{"float", Mode::kFloat}, {"simulated", Mode::kSimulated}, {"integer", Mode::kInteger}},
      "By default, integer")
      ->type_name("MODE");
  app.add_option("--repeat", options.repeat, "Run this many times, and print the median time")
      ->type_name("N")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  app.footer("Example:\n  qconv run --in fixed.onnx --inputs in.npz --outputs out.npz");
}

// An empty path, as from an unset shell variable, must not pass for a flag that was left out.
absl::Status CheckPaths(const CLI::App& app, std::initializer_list<std::string> required) {
  for (const std::string& flag : required) {
    if (app.count(flag) == 0) return BadInput(flag, " is required; see --help");
  }
  for (const CLI::Option* option : app.get_options()) {
    if (absl::c_linear_search(option->results(), "")) {
      return BadInput(option->get_name(),
                      " is given an empty value; give one, or leave the flag out");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<int> ConvertCommand(const CLI::App& app, Request request, std::ostream& out,
                                   std::ostream& errors) {
  ABSL_RETURN_IF_ERROR(CheckPaths(app, {"--in", "--out"}));
  ABSL_ASSIGN_OR_RETURN(request.convert.input.input_shapes, ParseInputShapes(request.input_shapes));
  ABSL_ASSIGN_OR_RETURN(const Toolkit toolkit, BuiltinToolkit());
  ABSL_ASSIGN_OR_RETURN(const Conversion conversion, Convert(request.convert, toolkit));
  PrintSummary(conversion, out);
  out << (conversion.diagnostics.empty() ? "" : "\n") << std::flush;
  PrintDiagnostics(conversion.diagnostics, request.convert.strict, request.convert.input.model,
                   errors);
  return conversion.written() ? kDone : kModelFault;
}

absl::StatusOr<int> RunCommand(const CLI::App& app, Request request, std::ostream& out,
                               std::ostream& errors) {
  for (const CLI::Option* option : app.get_parent()->get_options()) {
    if (option->count() > 0) {
      return BadInput(option->get_name(),
                      " stands before the word run; put the flags of `qconv run` after it");
    }
  }
  ABSL_RETURN_IF_ERROR(CheckPaths(app, {"--in", "--inputs", "--outputs"}));
  ABSL_ASSIGN_OR_RETURN(request.run.input.input_shapes, ParseInputShapes(request.input_shapes));
  ABSL_ASSIGN_OR_RETURN(const Toolkit toolkit, BuiltinToolkit());
  ABSL_ASSIGN_OR_RETURN(const RunSummary summary, RunModel(request.run, toolkit));
  PrintSummary(request.run, summary, out);
  PrintDiagnostics(summary.diagnostics, /*strict=*/false, request.run.input.model, errors);
  return kDone;
}

absl::StatusOr<int> TargetsCommand(std::ostream& out) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<Profile> profiles, BuiltinProfiles());
  PrintTargets(profiles, out);
  return kDone;
}

absl::StatusOr<int> Dispatch(int argc, const char* const* argv, std::ostream& out,
                             std::ostream& errors) {
  Request request;
  CLI::App app("Rewrites a quantized ONNX model for a Qualcomm NPU, and verifies the result.",
               "qconv");
  app.set_version_flag("--version", absl::StrCat("qconv ", Version()));
  AddConvertFlags(app, request);
  CLI::App& run = *app.add_subcommand("run", "Run a model in integers, as simulated, or in float");
  AddRunFlags(run, request);
  const CLI::App& targets = *app.add_subcommand("targets", "List the built-in targets");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done, out, errors);
  } catch (const CLI::ParseError& error) {
    return BadInput(error.what(), "; see --help");
  }
  if (targets.parsed()) return TargetsCommand(out);
  return run.parsed() ? RunCommand(run, std::move(request), out, errors)
                      : ConvertCommand(app, std::move(request), out, errors);
}

}  // namespace

int RunCommandLine(int argc, const char* const* argv, std::ostream& out, std::ostream& errors) {
  try {
    const absl::StatusOr<int> status = Dispatch(argc, argv, out, errors);
    return status.ok() ? *status : Fail(status.status(), errors);
  } catch (const std::bad_alloc&) {
    return Fail(
        Unsupported(
            "there is not enough memory for this model; try --no-verify, or smaller inputs"),
        errors);
  } catch (const std::exception& error) {
    return Fail(Bug(error.what()), errors);
  }
}

}  // namespace qconv
