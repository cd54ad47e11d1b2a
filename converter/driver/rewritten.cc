#include "converter/driver/rewritten.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "converter/emit/decomposed_form.h"
#include "converter/formats/onnx/onnx_metadata.h"
#include "converter/match/apply.h"

namespace qconv {

absl::StatusOr<Rewritten> Rewrite(const QuantizedModel& input, const Profile& profile,
                                  const Toolkit& toolkit, PassOptions options) {
  Rewritten result{input.model};
  Journal& journal = result.journal;
  ABSL_RETURN_IF_ERROR(
      toolkit.passes.Run(result.model.graph, toolkit.ops, profile, journal, std::move(options)));
  journal.edits.insert(journal.edits.begin(), input.config_edits.edits.begin(),
                       input.config_edits.edits.end());
  ABSL_ASSIGN_OR_RETURN(result.ledger, BuildLedger(input.entries, journal, result.model.graph));
  return result;
}

Journal EditsOfPasses(Journal journal, const QuantizedModel& input) {
  journal.edits.erase(journal.edits.begin(),
                      journal.edits.begin() + std::ssize(input.config_edits.edits));
  return journal;
}

Diagnostics UnverifiedPluginEdits(const Journal& journal) {
  const std::set<std::string> authors = PluginAuthors(journal.edits);
  if (authors.empty()) return {};
  return {{Code::kNotChecked, "",
           absl::StrCat("the edits of ", absl::StrJoin(authors, " and "), " were not verified"),
           "convert the model with the same plugins, which verifies them"}};
}

// Every importer folds constants. Only some fuse a group of ops, and a QDQ model may go to any of
// them, unless the user or the model names one.
absl::StatusOr<Graph> AsImported(const Model& model, const InputFiles& files,
                                 const TargetChoice& target, Profile profile,
                                 const Toolkit& toolkit) {
  const bool knows_importer = !target.frontend.empty() || !files.encodings.empty() ||
                              !MetadataOf(model, kSpelledForKey).empty();
  std::erase_if(profile.rules, [&](const std::string& name) {
    const auto rule = std::ranges::find(toolkit.rules, name, &Rule::name);
    const auto is_spelled_out = [&](const auto& step) {
      return profile.Find(&Fact::spelled_out, step.op) != nullptr;
    };
    return !knows_importer || rule == toolkit.rules.end() ||
           std::ranges::none_of(rule->replacement, is_spelled_out);
  });
  Graph graph = model.graph;
  Journal journal;
  ABSL_RETURN_IF_ERROR(toolkit.passes
                           .Only({"constants-to-initializers", "remove-dead-code", "fold-constants",
                                  "remove-no-ops", kRulesPass})
                           .Run(graph, toolkit.ops, profile, journal, {.as_importer = true}));
  return graph;
}

}  // namespace qconv
